"""Training a repository's model, keeping it, and asking it."""

import hashlib
from datetime import datetime, timedelta

from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from app.config.model import Learned
from app.labels.examples import HAS_LABELS, MAX_EXAMPLES, features_of, read_examples, usable_encoder
from app.labels.fitting import MIN_ISSUES, learn
from app.labels.model import LabelSuggestion, Model
from app.store import jobs
from app.store.database import Database
from app.store.queue import enqueue
from app.store.repositories import config_of, triaged_repositories
from app.store.tables.labels import LabelModel
from app.store.tables.mirror import Issue, Repository

VERSION = 2
_CHANGE_WORTH_TRAINING = 0.25
# Corrections and new embeddings change what a model should say, but not the count that `due` sees.
_LONGEST_LIFE = timedelta(days=1)
_MODELS_KEPT = 6
# By repository, with its digest, so that a new model takes the place of the one before it.
_loaded: dict[int, tuple[str, Model]] = {}


def queue_due(db: Database, now: datetime) -> None:
    with db.transaction() as session:
        for repository in triaged_repositories(session):
            if _needs_training(session, repository, now):
                enqueue(session, jobs.TrainLabels(repository.id))


def _needs_training(session: Session, repository: Repository, now: datetime) -> bool:
    """Whether the repository wants a model, and its own is `due` or a day old."""
    if config_of(repository).labels.learned is Learned.NEVER:
        return False
    trained_at = session.scalar(
        select(LabelModel.trained_at).where(LabelModel.repository_id == repository.id)
    )
    return (trained_at is not None and now - trained_at >= _LONGEST_LIFE) or due(session, repository.id, now)


def due(session: Session, repository_id: int, now: datetime) -> bool:
    """Whether there is no usable model, a quarter of what it learned from has changed, or the encoder has."""
    labelled = _count_labelled(session, repository_id, now)
    stored = session.execute(
        select(LabelModel.labelled, LabelModel.encoder).where(
            LabelModel.repository_id == repository_id, LabelModel.version == VERSION
        )
    ).first()
    if stored is None:
        return labelled >= MIN_ISSUES
    if abs(labelled - stored.labelled) >= max(1, _CHANGE_WORTH_TRAINING * min(stored.labelled, MAX_EXAMPLES)):
        return True
    return bool(usable_encoder(session, repository_id, now) != stored.encoder)


def train(db: Database, repository_id: int, now: datetime) -> None:
    """Replace the model with one learned from the issues opened by `now`. It makes its own transactions."""
    with db.transaction() as session:
        labelled = _count_labelled(session, repository_id, now)
        encoder = usable_encoder(session, repository_id, now)
    # One at a time, whatever the repository: training is the worker's largest use of memory.
    with db.lock("labels.train"):
        model = learn(read_examples(db, repository_id, now, encoder))
    data = model.to_bytes() if model else None
    values = {
        "version": VERSION,
        "encoder": encoder,
        "trained_at": now,
        "labelled": labelled,
        "digest": hashlib.sha256(data).hexdigest() if data else None,
        "data": data,
    }
    with db.transaction() as session:
        # The repository may have been forgotten meanwhile.
        if session.get(Repository, repository_id, with_for_update={"read": True, "key_share": True}):
            row = insert(LabelModel).values(repository_id=repository_id, **values)
            session.execute(row.on_conflict_do_update(index_elements=["repository_id"], set_=values))


def suggest(session: Session, issue_id: int) -> list[LabelSuggestion]:
    """Every label that the repository's model knows, the likeliest first; nothing if it has no model."""
    found = session.execute(
        select(LabelModel.repository_id, LabelModel.digest, LabelModel.encoder, Issue.labels)
        .join(Issue, Issue.repository_id == LabelModel.repository_id)
        .where(Issue.id == issue_id, LabelModel.version == VERSION, LabelModel.digest.is_not(None))
    ).first()
    if found is None:
        return []
    digest, kept = _loaded.get(found.repository_id, (None, None))
    model = kept if digest == found.digest else _load(session, found.digest, found.repository_id)
    features = features_of(session, [issue_id], found.encoder).get(issue_id)
    return model.suggest(features, found.labels) if model and features else []


def _load(session: Session, digest: str, repository_id: int) -> Model | None:
    """None if it was replaced this instant, perhaps by one for another encoder."""
    stored = select(LabelModel.data).where(
        LabelModel.repository_id == repository_id, LabelModel.digest == digest
    )
    if (data := session.scalar(stored)) is None:
        return None
    model = Model.from_bytes(data)
    _loaded[repository_id] = digest, model
    for oldest in list(_loaded)[:-_MODELS_KEPT]:
        _loaded.pop(oldest, None)
    return model


def _count_labelled(session: Session, repository_id: int, now: datetime) -> int:
    issues = select(func.count()).where(Issue.repository_id == repository_id, Issue.created_at <= now)
    return session.scalars(issues.where(HAS_LABELS)).one()
