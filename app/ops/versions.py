"""Version numbers of Postgres and its programs."""

import re

MIN_POSTGRES = (14,)


def version_of(text: str) -> tuple[int, ...]:
    """The first version in `text`, or the empty one, which is older than all."""
    found = re.search(r"\d+(\.\d+)*", text)
    return tuple(map(int, found[0].split("."))) if found else ()


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
