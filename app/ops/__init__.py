"""Running an installation: its Postgres, start-up, logs, metrics, backups, retention and self-checks.

Nothing here decides about an issue or writes to GitHub.
"""
