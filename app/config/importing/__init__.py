"""Another stale bot's settings as ours.

A conversion keeps the other bot's meaning and its defaults, and lists whatever it cannot carry over. It
guesses nothing: a policy that depends on a value it cannot read comes out as a dry run.
"""
