"""Cuts a stream of bytes into JSON records, each with its line, holding little more than one in memory.

Records may follow one another (JSON Lines, `jq` output), or stand in arrays that follow one another
(`gh api --paginate`) or are nested (`--slurp`).
"""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from typing import Any

MAX_RECORD = 64_000_000  # characters
_CHUNK = 1 << 18
# Files that were joined with `cat` or `copy` have byte order marks and end-of-file marks in the middle.
_BLANK = re.compile(r"[\s\ufeff\x1a]*")
_LONGEST_TOKEN = len("\\ud83d\\ude00")
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive or a spreadsheet",
    b"BZh": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
}


class Malformed(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


def scan(stream: io.BufferedReader) -> Iterator[tuple[int, dict[str, Any]]]:
    text = _Text(stream)
    open_arrays: list[int] = []
    while character := text.next_character():
        if character == "{":
            yield text.line, text.take_object()
            continue
        if character == "[":
            open_arrays.append(text.line)
        elif character == "]" and open_arrays:
            open_arrays.pop()
        elif character != ",":
            raise Malformed(
                text.line,
                f"expected an issue as a JSON object, found {text.excerpt()!r}. "
                "A history file is JSON Lines or a JSON array",
            )
        text.advance(1)
    if open_arrays:
        raise Malformed(text.line, f"the file is cut short: the array from line {open_arrays[-1]} never ends")


class _Text:
    """A window that moves over the decoded text."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self.line = 1
        self._window, self._position = "", 0
        self._json = json.JSONDecoder()
        self._bytes = gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(b"\x1f\x8b") else stream
        head = self._read(_CHUNK)
        for magic, kind in _OTHER_FORMATS.items():
            if head.startswith(magic):
                raise Malformed(1, f"the file is {kind}. A history file is JSON, plain or gzipped")
        self._encoding = json.detect_encoding(head)
        decoder = codecs.getincrementaldecoder(self._encoding)()
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._append(head)

    def next_character(self) -> str:
        """The next one that is not blank, or none at the end."""
        while True:
            blank = _BLANK.match(self._window, self._position)
            self.advance(len(blank[0]) if blank else 0)
            if self._position < len(self._window):
                return self._window[self._position]
            if not self._extend():
                return ""

    def advance(self, count: int) -> None:
        self.line = self._line_at(self._position + count)
        self._position += count

    def excerpt(self) -> str:
        return self._window[self._position : self._position + 40].partition("\n")[0]

    def take_object(self) -> dict[str, Any]:
        while True:
            try:
                record, end = self._json.raw_decode(self._window, self._position)
            except json.JSONDecodeError as error:
                self._extend_or_refuse(error)
            except RecursionError:
                raise Malformed(self.line, "the record is nested too deeply") from None
            except ValueError:
                raise Malformed(self.line, "the record holds a number with thousands of digits") from None
            else:
                self.advance(end - self._position)
                return dict(record)

    def _extend_or_refuse(self, error: json.JSONDecodeError) -> None:
        line = self._line_at(error.pos)
        near = self._window[max(self._position, error.pos - 30) : error.pos + 10]
        in_string = error.msg.startswith("Unterminated")
        at_end = in_string or not self._window[error.pos :].strip()
        if at_end or error.pos >= len(self._window) - _LONGEST_TOKEN:
            if len(self._window) - self._position > MAX_RECORD:
                raise Malformed(self.line, f"the record is longer than {MAX_RECORD:,} characters")
            if self._extend():
                return
        if at_end:
            raise Malformed(self.line, "the file is cut short: this record never ends")
        where = f"line {line}, " if line != self.line else ""
        raise Malformed(self.line, f"not valid JSON: {error.msg.removesuffix(' at')} ({where}near {near!r})")

    def _line_at(self, position: int) -> int:
        return self.line + self._window.count("\n", self._position, position)

    def _extend(self) -> bool:
        self._window, self._position = self._window[self._position :], 0
        # Doubling keeps the work linear when one record is parsed again and again.
        data = self._read(max(_CHUNK, len(self._window)))
        self._append(data)
        return bool(data)

    def _read(self, size: int) -> bytes:
        try:
            return self._bytes.read(size)
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise Malformed(self.line, f"the gzip file is damaged or cut short ({error})") from None

    def _append(self, data: bytes) -> None:
        try:
            self._window += self._decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(error.encoding, "replace")
            raise Malformed(
                self._line_at(len(self._window)) + len(re.findall(r"\r\n?|\n", before)),
                f"byte 0x{error.object[error.start]:02x} is not valid in {error.encoding.upper()}. "
                "Save the file as UTF-8",
            ) from None
