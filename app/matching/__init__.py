"""Find the earlier issues that a report repeats.

`index` keeps what is derived from each issue's text. `search` gathers a pool of earlier issues from Postgres
and ranks it; `selection` decides which matches are worth a comment. The tables hold only the present, so
search takes the time as an argument and considers only issues opened before the report. Everything works
without the embedding model, less well. Nothing here talks to GitHub.
"""
