"""A private Postgres in the data folder, for those who set no DATABASE_URL.

Any number of processes may use it at once. The first one in starts it, or attaches to one that a killed
process left running; each restarts it should it die; the last one out stops it. It listens on a socket
in a private folder, and never on TCP.
"""

from app.ops.embedded.lifetime import postgres, throwaway_postgres

__all__ = ["postgres", "throwaway_postgres"]
