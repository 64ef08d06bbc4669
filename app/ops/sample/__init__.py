"""The sample repository: an invented library's issues, dated back from now.

Only the issues are made up. Causes, links, turns and the ledger come from the code that serves a real
repository, as if the App had been observing for the last weeks. Nothing here contacts GitHub.
"""
