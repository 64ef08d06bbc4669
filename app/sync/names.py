"""The name of a repository, as a person gives it."""

import re

from app.domain.errors import UserError
from app.domain.references import FULL_NAME

_FULL_NAME = re.compile(FULL_NAME, re.ASCII)


def check_full_name(full_name: str) -> None:
    if not _FULL_NAME.fullmatch(full_name) or {".", ".."} & set(full_name.split("/")):
        raise UserError(f"{full_name[:200]!r} is not a repository's name. Write it as OWNER/NAME.")
