"""The one GraphQL query that the App sends: what only GraphQL knows about a set of issues."""

import re

from tests.fake_github import auth, payloads
from tests.fake_github.wire import Reply, Routes

routes = Routes()
EVENTS = {
    kind: kind.title().replace("_", "") + "Event"
    for kind in ("closed", "reopened", "labeled", "unlabeled", "marked_as_duplicate", "unmarked_as_duplicate")
}


@routes("POST", "/graphql")
def answer(github, request):
    if request.caller.kind != "user":
        auth.require(request, "installation")
    variables = request.json["variables"]
    repo = github.find(f"{variables['owner']}/{variables['name']}")
    if repo is None or not auth.can_see(request.caller, repo):
        return Reply({"data": {"repository": None}, "errors": [_not_found("repository")]})
    issues, errors = {"nameWithOwner": repo.full_name}, []
    for alias, number in re.findall(r"(\w+): issue\(number: (\d+)\)", request.json["query"]):
        issue = repo.issues.get(int(number))
        issues[alias] = _issue(issue) if issue and not issue.is_pull_request else None
        if issues[alias] is None:
            errors.append(_not_found("repository", alias))
    return Reply({"data": {"repository": issues}, **({"errors": errors} if errors else {})})


def _not_found(*path):
    return {"type": "NOT_FOUND", "path": path, "message": "Could not resolve to a node."}


def _reference(issue):
    if issue is None or issue.number in issue.repo.departed:
        return None
    return {"number": issue.number, "repository": {"nameWithOwner": issue.repo.full_name}}


def _closer(closer):
    if isinstance(closer, str):
        return {"__typename": "Commit", "oid": closer}
    return closer and {"__typename": "PullRequest", **_reference(closer)}


def _actor(login):
    kind = "Bot" if login and login.endswith("[bot]") else "User"
    return login and {"__typename": kind, "login": login.removesuffix("[bot]")}


def _event(event):
    node = {"__typename": EVENTS[event.kind], "createdAt": payloads.time(event.created_at)}
    if "canonical" in event.details:
        return node | {end: _reference(event.details[end]) for end in ("canonical", "duplicate")}
    if "label" in event.details:
        node["label"] = {"name": event.details["label"]["name"]}
    if event.kind == "closed":
        node |= {"closer": _closer(event.details["closer"]), "duplicateOf": None}
    return node | {"actor": _actor(event.actor)}


def _issue(issue):
    fixes = [each for each in issue.closing_pull_requests if each.state == "open"]
    return {
        "number": issue.number,
        "isPinned": issue.pinned,
        "duplicateOf": _reference(issue.duplicate_of),
        "closedByPullRequestsReferences": {"nodes": [{"state": "OPEN"} for _ in fixes]},
        "timelineItems": {"nodes": [_event(each) for each in issue.events if each.kind in EVENTS]},
    }
