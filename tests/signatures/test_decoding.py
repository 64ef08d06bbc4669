import pytest
from hypothesis import given
from hypothesis import strategies as st

from signatures import decode

LOG = "Traceback (most recent call last):\r\nKeyError: 'größe' 致命\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_mark_names_the_encoding(encoding):
    assert decode(("\ufeff" + LOG).encode(encoding)) == LOG


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_the_encoding_is_found_without_a_mark(encoding):
    assert decode(LOG.encode(encoding)) == LOG


def test_stray_bytes_spoil_nothing_around_them():
    assert decode("致命 ".encode() + b"Jos\xe9 \x81 end") == "致命 José \ufffd end"


def test_a_log_cut_in_the_middle_of_a_character_is_read():
    assert decode("\ufefferror: x".encode("utf-16-le")[:-1]).startswith("error: ")


def test_utf_16_appended_to_a_utf_8_log_is_read():
    first = "building\n" * 600
    assert decode(first.encode() + "\ufefferror: x".encode("utf-16-le")) == first + "error: x"


@given(st.binary(max_size=200))
def test_any_bytes_give_text_that_postgres_can_store(data):
    assert b"\0" not in decode(data).encode("utf-8")
