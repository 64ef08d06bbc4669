"""The two small files that go with a history: issue numbers, and known duplicates."""

import csv
import io
from collections.abc import Container
from pathlib import Path

import signatures
from app.domain.errors import UserError

_COLUMNS = ("number", "duplicate_of")


def read_numbers(path: Path, history: Container[int]) -> set[int]:
    """Numbers separated by spaces, commas or lines."""
    numbers = set()
    for line_number, line in enumerate(_read(path).splitlines(), 1):
        for word in line.replace(",", " ").split():
            number = _number(word, f"{path}, line {line_number}")
            if number not in history:
                raise UserError(f"{path}, line {line_number}: the history has no issue #{number}.")
            numbers.add(number)
    if not numbers:
        raise UserError(f"{path} holds no issue numbers.")
    return numbers


def read_duplicates(path: Path) -> list[tuple[int, int]]:
    """Pairs of a duplicate and its original."""
    rows = csv.reader(io.StringIO(_read(path), newline=""))
    try:
        header = [name.strip().lower() for name in next(rows, [])]
        if missing := [name for name in _COLUMNS if name not in header]:
            raise UserError(f"{path}, line 1: there is no column named {' or '.join(missing)}.")
        pairs = []
        for row in rows:
            if any(cell.strip() for cell in row):
                cells = dict(zip(header, row, strict=False))
                duplicate, original = (
                    _number(cells.get(name, ""), f"{path}, line {rows.line_num}, {name}") for name in _COLUMNS
                )
                pairs.append((duplicate, original))
    except csv.Error as error:
        raise UserError(f"{path}, line {rows.line_num}: {error}.") from None
    return pairs


def _read(path: Path) -> str:
    try:
        return signatures.decode(path.read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def _number(word: str, where: str) -> int:
    digits = word.strip().removeprefix("#")
    if not (digits.isascii() and digits.isdigit() and len(digits) <= 18):
        raise UserError(f"{where}: {word[:40]!r} is not an issue number.")
    return int(digits)
