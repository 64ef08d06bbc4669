"""Paths of the REST API."""

from urllib.parse import quote


def repository_path(full_name: str, *parts: str | int) -> str:
    """Each part stays one segment, whatever it holds: a label may be `area/cli`, or `..`."""
    return "/repos/" + "/".join(_segment(str(part)) for part in (*full_name.split("/", 1), *parts))


def _segment(text: str) -> str:
    return text.replace(".", "%2E") if text in (".", "..") else quote(text, safe="")
