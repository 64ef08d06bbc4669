import pytest

from signatures import PatternError, PatternSet


def test_it_gives_the_places_of_all_that_match():
    patterns = PatternSet([r"code \d+", "absent", "^second$", "(?i)FIRST", "FIRST"])
    assert patterns.matching("first: code 42\nsecond\nthird") == [0, 2, 3]


def test_an_empty_set_matches_nothing():
    assert PatternSet([]).matching("anything") == []


def test_text_that_is_not_valid_unicode_is_searched():
    assert PatternSet(["致命", "end"]).matching("\ud800 致命 \0 end") == [0, 1]


def test_a_pattern_that_would_backtrack_for_ever_gets_its_answer():
    assert PatternSet([r"^(a+)+$", "a!"]).matching("a" * 60_000 + "!") == [1]


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("(open", "missing \\)"),
        ("a(?=b)", "no lookahead or lookbehind"),
        ("(?<!a)b", "no lookahead or lookbehind"),
        (r"(a)\1", "no backreferences"),
        ("*a", "repetition"),
        ("a" * 2001, "at most 2,000 characters"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_place_and_reason(pattern, reason, capfd):
    with pytest.raises(PatternError, match=reason) as caught:
        PatternSet(["fine", pattern])
    assert caught.value.index == 1
    assert capfd.readouterr().err == ""


def test_a_set_too_large_to_compile_is_refused():
    with pytest.raises(PatternError, match="too large") as caught:
        PatternSet([r"\pL{1000}" * 10])
    assert caught.value.index is None
