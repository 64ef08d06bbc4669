"""Checking an installation. Each check gives findings that say how to mend what they found.

A check that fails hides only those that depend on it. Nothing is written to GitHub, and no secret is shown.
"""
