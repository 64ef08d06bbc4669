"""The one comment on a new issue, and its labels.

`compose` turns an analysis and its matches into a `Draft`; live triage, previews and rehearsals all use it.
`plan` turns a draft into the actions that bring GitHub from what we wrote before to it. Silence has a reason too.
"""
