"""How much the bot does in a repository."""

from enum import StrEnum


class Mode(StrEnum):
    """From the loudest to the quietest."""

    LIVE = "live"
    OBSERVE = "observe"
    PAUSED = "paused"


def quieter(*modes: Mode) -> Mode:
    return max(modes, key=list(Mode).index)
