"""Hide whatever is shaped like a token, key or password before text is stored or quoted."""

import re

MASK = "[masked]"

# Each pattern starts at a literal or at a word's edge, and then either cannot fail or repeats a bounded
# number of times. That keeps the search linear.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z ]{0,50}-----|\Z)", re.DOTALL
)
_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        gh[pousr]_[A-Za-z0-9_.-]{20,} | github_pat_\w{20,} | gl(?:pat|rt|dt|ptt)-[\w.-]{16,}
      | (?:hf|api_org|npm|gsk|r8)_[A-Za-z0-9]{30,} | (?:pypi-Ag|dckr_pat_|nvapi-|xai-)[\w-]{24,}
      | sk-(?:proj|ant|or|svcacct|admin)-[\w-]{20,} | sk-[A-Za-z0-9]{20,} | [sr]k_(?:live|test)_\w{16,}
      | xox[abeprs]-[\w-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{35} | ya29\.[\w.-]{20,}
      | SG\.[\w-]{22}\.[\w-]{43} | eyJ[\w-]{10,}(?:\.[\w-]+){0,4}
    )""",
    re.VERBOSE | re.ASCII,
)
_IN_URL = re.compile(
    r"""(://[^\s/:@]{0,200}:)[^\s/]{1,1000}(?=@)
      | (://)[\w-]{20,1000}(?=@)
      | ([?&](?:sig|key|code|jwt|(?:X-Amz-|X-Goog-)?(?:Signature|Credential))=)[^\s&"'<>)]{8,}
      | (hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w/-]{20,}""",
    re.VERBOSE | re.IGNORECASE,
)
_NAMED = re.compile(
    r"""(?P<name>pass(?:word|wd|phrase)|secret|token|authorization|bearer
          |(?:api|access|secret|private|account|auth|license|signing)[_ -]?key(?:[ ]provided)?)
        (?P<joint>\\?["']?[ ]{0,3}(?:=>|[:=])[ ]{0,3}\\?["']?|[ ]["']?)
        (?P<scheme>(?:basic|bearer|token)[ ])?
        (?P<value>[^\s"'`,;&<>()\[\]{}\\]+)""",
    re.VERBOSE | re.IGNORECASE,
)
_PATH = re.compile(r"~?/[a-z.]+/")
_NO_VALUES = frozenset({"none", "null", "nil", "true", "false", "yes", "no", "undefined", "str", "string"})


def mask_secrets(text: str) -> str:
    """Replace secrets with `[masked]`. Hashes, symbols and the tokens that parsers complain of are kept."""
    text = _PRIVATE_KEY.sub(MASK, text)
    text = _TOKEN.sub(MASK, text)
    text = _IN_URL.sub(lambda found: found[found.lastindex or 0] + MASK, text)
    return _mask_named(text)


def _mask_named(text: str) -> str:
    pieces, done, position = [], 0, 0
    while found := _NAMED.search(text, position):
        position = found.end()
        if _is_secret(found):
            pieces += [text[done : found.start("value")], MASK]
            done = position
        else:
            # The rejected value may end in the next name, as in "invalid token: password = ...".
            position = max(found.start("value"), position - 40)
    return "".join(pieces) + text[done:]


def _is_secret(found: re.Match[str]) -> bool:
    name, joint, value = found["name"].lower(), found["joint"], found["value"].rstrip(".:")
    if value.lower() in _NO_VALUES or value.startswith(("$", "*", ":", "=")) or _PATH.match(value):
        return False
    has_digit = any(map(str.isdigit, value))
    if found["scheme"] or (len(value) >= 16 and has_digit and not value.isdigit()):
        return len(value) >= 8 and (has_digit or len(value) >= 16)
    if name in ("token", "bearer", "authorization"):
        # "Unexpected token: foo" and "pad_token=eos" are what errors are made of.
        return len(value) >= 20 and value.isalnum()
    is_flag = found.string.endswith("--", 0, found.start())
    is_assigned = "=" in joint or (":" in joint and joint[-1] in "\"'")
    return bool(value) and (is_flag or is_assigned or (":" in joint and has_digit))
