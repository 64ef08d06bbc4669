"""Find the root cause in a pasted log: text in, analysis out.

The library uses no database, network or model. `analyze` accepts any text up to `MAX_TEXT` and gives the same
answer for the same text and the same `version()`. The names in `__all__` are public; the modules are not.
"""

from signatures.analysis import LONGEST_ERROR, MAX_TEXT, TextTooLarge, analyze, version
from signatures.decoding import decode
from signatures.environment import package_name
from signatures.known import pack_names
from signatures.model import Analysis, Error, Frame, Known, Role
from signatures.patterns import PatternError, PatternSet
from signatures.secrets import mask_secrets

__all__ = [
    "LONGEST_ERROR",
    "MAX_TEXT",
    "Analysis",
    "Error",
    "Frame",
    "Known",
    "PatternError",
    "PatternSet",
    "Role",
    "TextTooLarge",
    "analyze",
    "decode",
    "mask_secrets",
    "pack_names",
    "package_name",
    "version",
]
