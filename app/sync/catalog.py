"""A repository's labels and releases."""

import logging

from sqlalchemy import delete
from sqlalchemy.dialects.postgresql import insert

from app.github import reads
from app.github.errors import Forbidden, NotFound
from app.store.tables.mirror import Label, Release
from app.sync.reading import Reader

log = logging.getLogger(__name__)

ALL_RELEASES = 1000
LATEST_RELEASES = 100


def read_labels(reader: Reader) -> None:
    repository_id = reader.repository.id
    try:
        names = reads.list_labels(reader.client, reader.name)
    except NotFound:
        return
    with reader.runtime.db.transaction() as session:
        session.execute(delete(Label).where(Label.repository_id == repository_id, Label.name.not_in(names)))
        if names:
            rows = [{"repository_id": repository_id, "name": name} for name in names]
            session.execute(insert(Label).on_conflict_do_nothing(), rows)


def read_releases(reader: Reader, limit: int) -> None:
    repository_id = reader.repository.id
    try:
        releases, complete = reads.list_releases(reader.client, reader.name, limit)
    except (NotFound, Forbidden) as error:
        log.debug("Going on without the releases of %s: %s", reader.name, error)
        return
    replaced = delete(Release).where(Release.repository_id == repository_id)
    with reader.runtime.db.transaction() as session:
        session.execute(replaced if complete else replaced.where(Release.tag.in_([r.tag for r in releases])))
        if releases:
            rows = [{"repository_id": repository_id, **vars(release)} for release in releases]
            session.execute(insert(Release).on_conflict_do_nothing(), rows)
