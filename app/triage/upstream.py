"""Which other repositories an issue may be matched against."""

from sqlalchemy.orm import Session

from app.store.repositories import config_of, find_repository
from app.store.tables.mirror import Repository, Source


def searchable(session: Session, repository: Repository) -> tuple[int, ...]:
    """The repositories of `also_search` that GitHub says are public.

    A private one is never searched, even for its owner: GitHub does not tell us that two have the same readers.
    """
    others = (find_repository(session, name) for name in config_of(repository).similar.also_search)
    return tuple(
        other.id
        for other in others
        if other is not None
        and other.id != repository.id
        and not other.private
        and other.removed_at is None
        and other.source not in (Source.IMPORT, Source.SAMPLE)
    )
