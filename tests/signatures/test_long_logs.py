"""Logs too long to parse line by line."""

import pytest

from signatures import MAX_TEXT, TextTooLarge, analyze

CAUSE = "pack.c:3:10: fatal error: zstd.h: No such file or directory"


def test_the_cause_is_found_among_thousands_of_harmless_suspect_lines():
    flags = " ".join(f"-I/opt/build/include/part{number}" for number in range(10))
    commands = [f"gcc -Werror=format {flags} -c unit{number}.c" for number in range(3000)]
    assert analyze("\n".join([*commands[:2000], CAUSE, *commands[2000:]])).cause.text == CAUSE


def test_the_cause_is_found_after_thousands_of_wrappers():
    wrappers = [f"make[1]: *** [unit{number}.o] Error 1" for number in range(3000)]
    assert analyze("\n".join([*wrappers, CAUSE])).cause.text == CAUSE


@pytest.mark.parametrize("field", ["body", "title", "extras"])
def test_a_text_past_the_limit_is_refused_with_the_limit_named(field):
    text = "a" * (MAX_TEXT + 1)
    with pytest.raises(TextTooLarge, match="the limit is 2 MB"):
        analyze(**{"body": ""} | {field: [text] if field == "extras" else text})
