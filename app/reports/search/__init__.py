"""Search: `parser` turns what a person typed into a `Query`, `conditions` turns that into SQL, `run` runs it.

A query that cannot be understood raises `QueryError`, which says what is wrong. Nothing typed ever becomes
SQL text or a pattern: it is always a bound value.
"""
