"""Text as Postgres can store it."""


def storable(text: str) -> str:
    """Drop NUL characters and replace halves of surrogate pairs: JSON can carry both, Postgres neither."""
    text = text.replace("\0", "")
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
