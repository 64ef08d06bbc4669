"""What the dashboard shows: searches, error groups, queues, the ledger and their totals.

Everything here only reads, inside the caller's transaction, and returns frozen dataclasses that pages and
the JSON API share. The caller has already checked that the viewer may see the repository; a report that can
name another repository takes the set of those that the viewer may see.
"""
