import httpx
import pytest

from app.github.attachments import MAX_BYTES, attachment_urls, download, is_github_host
from app.github.errors import Invalid
from tests.fake_github import FakeGitHub

WEB = "https://github.com"


def test_both_forms_are_found_once_each():
    new, old = (
        f"{WEB}/user-attachments/files/12/build%20output.LOG",
        f"{WEB}/acme/widgets.js/files/34/err.1.txt",
    )
    assert attachment_urls(f"[log]({new}) and {old}. Again: <{new}>", WEB) == [new, old]


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com.example.org/user-attachments/files/1/a.txt",
        "https://github.com@example.org/user-attachments/files/1/a.txt",
        "http://github.com/user-attachments/files/1/a.txt",
        f"{WEB}/user-attachments/files/1/a.zip",
        f"{WEB}/user-attachments/files/1/a.txt.gz",
        f"{WEB}/user-attachments/files/1/..%2F..%2Fa.txt",
        f"{WEB}/../../files/1/a.txt",
        f"{WEB}/acme/widgets/blob/main/a.txt",
    ],
)
def test_other_urls_are_left_alone(url):
    assert attachment_urls(url, WEB) == []


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://objects.githubusercontent.com/x", True),
        ("https://github.com/x", True),
        ("http://objects.githubusercontent.com/x", False),
        ("https://objects.githubusercontent.com:8443/x", False),
        ("https://notgithubusercontent.com/x", False),
        ("https://objects.githubusercontent.com.example.org/x", False),
        ("https://someone@github.com/x", False),
    ],
)
def test_which_hosts_are_githubs(url, allowed):
    assert is_github_host(httpx.URL(url), WEB) is allowed


def test_a_download_follows_githubs_redirect_and_sends_no_token(github):
    assert download(github.attach("a.log", "text"), github.url) == b"text"
    assert [request.headers["Authorization"] for request in github.requests] == [None, None]


def test_a_redirect_to_another_server_is_not_followed(github):
    with FakeGitHub() as other:
        with pytest.raises(Invalid, match="not one of GitHub's hosts"):
            download(github.attach("a.log", "", redirect=other.attach("b.log", "text")), github.url)
        assert other.requests == []


def test_the_limit_on_size(github):
    assert len(download(github.attach("a.log", b"x" * MAX_BYTES), github.url)) == MAX_BYTES
    with pytest.raises(Invalid, match="limit of 2 MB"):
        download(github.attach("a.log", b"x" * (MAX_BYTES + 1)), github.url)
