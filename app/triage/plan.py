"""The actions that bring an issue from what we wrote before to a new draft. Pure functions."""

from collections.abc import Sequence
from hashlib import sha256

from app.domain.actions import Action, Assumptions, Kind, Origin, State
from app.domain.records import EventKind
from app.store.tables.ledger import ActionRow
from app.store.tables.mirror import Issue, IssueEvent
from app.triage.draft import Draft

_COMMENT_KINDS = (Kind.POST_COMMENT, Kind.EDIT_COMMENT, Kind.DELETE_COMMENT)


def written(ledger: Sequence[ActionRow]) -> list[ActionRow]:
    """Triage's actions that took effect, or still may."""
    return [
        a for a in ledger if a.origin is Origin.TRIAGE and a.state not in (State.SUPERSEDED, State.OBSERVED)
    ]


def standing_post(history: Sequence[ActionRow]) -> ActionRow | None:
    """The action that posted our comment, unless we withdrew it.

    A comment that a person deleted still counts, so that it is not posted again.
    """
    post = next((a for a in reversed(history) if a.kind is Kind.POST_COMMENT), None)
    withdrawn = post and any(a.kind is Kind.DELETE_COMMENT and a.post_id == post.id for a in history)
    return None if withdrawn else post


def plan_comment(
    draft: Draft, history: Sequence[ActionRow], post: ActionRow | None, *, may_start: bool, is_open: bool
) -> list[Action]:
    last = next((a for a in reversed(history) if a.kind in _COMMENT_KINDS), None)
    occasion = f"{sha256((draft.comment or '').encode()).hexdigest()[:16]}:{last.id if last else 0}"
    if post is None:
        if draft.comment is None or not may_start:
            return []
        # It may wait a long time for the budget or the breaker, and the issue be closed by then.
        assumes = Assumptions(is_open=is_open or None)
        return [Action(Kind.POST_COMMENT, occasion, draft.reason, body=draft.comment, assumes=assumes)]
    if draft.comment is None:
        return [Action(Kind.DELETE_COMMENT, occasion, draft.reason, post_id=post.id)]
    if last is not None and last.body == draft.comment:
        return []
    return [Action(Kind.EDIT_COMMENT, occasion, draft.reason, body=draft.comment, post_id=post.id)]


def plan_labels(
    draft: Draft, issue: Issue, history: Sequence[ActionRow], events: Sequence[IssueEvent], *, may_start: bool
) -> list[Action]:
    """People win: a label that a person added or removed is never ours to change."""
    ours = {a.label.casefold(): a for a in history if a.label}
    theirs = {
        e.label.casefold()
        for e in events
        if e.kind in (EventKind.LABELED, EventKind.UNLABELED) and not e.actor_is_bot
    }
    actions: list[Action] = []
    for choice in draft.labels:
        key = choice.name.casefold()
        last = ours.get(key)
        absent = last.kind is Kind.REMOVE_LABEL if last else not issue.has_label(choice.name)
        if may_start and absent and key not in theirs:
            actions.append(
                Action(
                    Kind.ADD_LABEL,
                    f"{key}:{last.id if last else 0}",
                    choice.reason,
                    label=choice.name,
                    label_color=choice.color,
                    label_description=choice.description,
                    assumes=Assumptions(is_open=True, lacks_labels=(choice.name,)),
                )
            )
    wanted = {choice.name.casefold() for choice in draft.labels}
    for key, last in ours.items():
        if last.kind is Kind.ADD_LABEL and key not in wanted | theirs:
            actions.append(
                Action(
                    Kind.REMOVE_LABEL,
                    f"{key}:{last.id}",
                    "The reason for it no longer holds.",
                    label=last.label,
                    assumes=Assumptions(has_labels=(key,)),
                )
            )
    return actions
