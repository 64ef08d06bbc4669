"""Whose turn each issue is, and the sweep that follows from it.

`stance`, `timeline` and `decision` are pure: a thread in, a verdict with its reason out. `turns` stores the
first two's result, and `sweep` and `activity` record the third's in the ledger. Nothing here writes to
GitHub. Bots are never activity, doubt makes it the maintainers' turn, and nothing closes without a delivered
warning and its whole grace period.
"""
