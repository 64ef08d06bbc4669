import pytest
from hypothesis import given
from hypothesis import strategies as st

from signatures import analyze, mask_secrets

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "Zq7" * 12


@pytest.mark.parametrize(
    "prefix",
    ["ghp_", "ghs_", "github_pat_", "glpat-", "hf_", "npm_", "sk-", "sk-proj-", "sk_live_", "xoxb-", "eyJ"],
)
def test_tokens_are_known_by_their_prefix(prefix):
    assert mask_secrets(f"401 for '{prefix}{RANDOM}', sorry") == "401 for '[masked]', sorry"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("key {} was refused", "AKIA" + "Q7" * 8),
        ("postgres://app:{}@db/prod", "hunter"),
        ("redis://:{}@cache", "p@ss"),
        ("https://{}@git.example/repo", RANDOM),
        ("https://files.example/a?x=1&X-Amz-Signature={}&y=2", RANDOM),
        ("Authorization: Bearer {}", RANDOM),
        ("Authorization: Basic {}", "dXNlcjpwYXNzd29yZA=="),
        ("{{'api_key': '{}'}}", "letmein"),
        ("host=db password={} user=app", "letmein"),
        ("WANDB_API_KEY={} python train.py", "0123abcd" * 5),
        ("AWS_SECRET_ACCESS_KEY={}", "/" + RANDOM + "/x+y"),
        ("serve --api-key {} --port 80", "letmein"),
        ("Incorrect API key provided: {}", RANDOM),
        ("invalid token: password = {}", "letmein"),
        ("bad key {} end", f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n-----END RSA PRIVATE KEY-----"),
        ("cut short: {}", f"-----BEGIN PRIVATE KEY-----\n{RANDOM}"),
    ],
)
def test_secrets_are_known_by_their_place(template, secret):
    assert mask_secrets(template.format(secret)) == template.format("[masked]")


@pytest.mark.parametrize(
    "text",
    [
        "SyntaxError: Unexpected token: punc",
        "pad_token=eos, max_tokens=4096, api_key=None",
        'password authentication failed for user "app"',
        "Invalid password: must be longer",
        "undefined symbol: _ZN3c104impl3cow11cow_deleterEPv",
        "commit 0557ae9fded6c3300632ca350b64db2cf2446a82 not found",
        "ssh://git@example.org:22/repo and http://localhost:8000/v1",
        "task-specific-configuration-was-not-found",
        "expected Token::Identifier128Something, found secret::Key",
        "No such file: private_key=/etc/ssl/private/server1.pem",
        "unexpected keyword argument 'use_auth_token'",
    ],
)
def test_ordinary_errors_are_untouched(text):
    assert mask_secrets(text) == text


def test_an_analysis_holds_no_secret():
    analysis = analyze(f"Traceback (most recent call last):\nValueError: the hub refused hf_{RANDOM}")
    assert "the hub refused" in analysis.cause.text
    assert RANDOM not in str(analysis.to_dict())


@given(st.lists(st.sampled_from(["token", "password", "=", ": ", "'", " ", "://", "@", "a1" * 9, "ghp_"])))
def test_masking_twice_changes_nothing(pieces):
    once = mask_secrets("".join(pieces))
    assert mask_secrets(once) == once
