"""Bytes to text, for logs as people save them."""

import codecs

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_SAMPLE = 4096
# A byte that is not UTF-8 is most often Windows-1252: an accent in a path, or a curly quote.
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


def decode(data: bytes) -> str:
    """Read UTF-8, or UTF-16 or UTF-32 as PowerShell writes them. Never raises, and never returns a NUL."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _guess(data[:_SAMPLE])
    text = _decode_utf8(data) if encoding == "utf-8" else data.decode(encoding, "replace")
    # Marks also turn up in the middle, where logs were joined.
    return text.replace("\ufeff", "").replace("\0", "")


def _guess(sample: bytes) -> str:
    """Logs are mostly ASCII, so UTF-16 without a mark has a zero in every other byte."""
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 8 and max(even, odd) > 4 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def _decode_utf8(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        # PowerShell's `>>` appends UTF-16 to a file of any encoding: its marks are not Windows-1252 letters.
        data = data.replace(codecs.BOM_UTF16_LE, b"")
        return data.decode("utf-8", "surrogateescape").translate(_STRAY_BYTES)
