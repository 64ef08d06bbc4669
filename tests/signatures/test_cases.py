from collections import defaultdict

import pytest

from signatures import Role, analyze
from tests.signatures.case_files import ISSUES, LOGS, case_id


def analysis_of(case):
    return analyze(case["body"], title=case["title"])


@pytest.mark.parametrize("case", LOGS + ISSUES, ids=case_id)
def test_a_case_gets_its_expected_answer(case):
    analysis = analysis_of(case)
    for role in (Role.WRAPPER, Role.FALLOUT, Role.NOISE):
        for text in case.get(role.value, ()):
            assert [error.role for error in analysis.errors if text in error.text][:1] == [role]
    cause = analysis.cause
    if case["cause"] is None:
        assert cause is None
        return
    assert case["cause"] in cause.text
    assert not [text for text in case.get("not_cause", ()) if text in cause.text]
    if case in LOGS:
        assert cause.role == case.get("role", "cause")
    if "distinctive" in case:
        assert cause.distinctive == case["distinctive"]
    if "frame" in case:
        assert cause.frames[-1].function == case["frame"]


@pytest.mark.parametrize(
    "cases", [LOGS, [case for case in ISSUES if "family" in case]], ids=["logs", "issues"]
)
def test_fingerprints_divide_the_cases_into_exactly_their_families(cases):
    families, groups = defaultdict(list), defaultdict(list)
    for case in cases:
        if case["cause"]:
            families[case.get("family", case["id"])].append(case["id"])
            groups[analysis_of(case).cause.fingerprint].append(case["id"])
    assert [group for group in groups.values() if group not in families.values()] == []
