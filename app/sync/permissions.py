"""What a person may do in a repository, as GitHub said a short while ago."""

from datetime import timedelta

from sqlalchemy.dialects.postgresql import insert

from app.domain.records import Role
from app.github import reads
from app.runtime import Runtime
from app.store.tables.mirror import Permission, Repository

FRESH_FOR = timedelta(minutes=5)


def role_of(runtime: Runtime, repository_id: int, login: str | None) -> Role:
    """`NONE` for a bot or a deleted account, and where the App is not installed. It never guesses: if
    GitHub cannot be asked, that error is raised."""
    if not login or login.endswith("[bot]"):
        return Role.NONE
    now = runtime.clock()
    with runtime.db.transaction() as session:
        repository = session.get(Repository, repository_id)
        cached = session.get(Permission, (repository_id, login.lower()))
    if repository is None or not repository.installed:
        return Role.NONE
    if cached and now - cached.checked_at < FRESH_FOR:
        return Role(cached.role)
    role = reads.get_role(runtime.client(repository), repository.full_name, login)
    values = {"role": int(role), "checked_at": now}
    row = insert(Permission).values(repository_id=repository_id, login=login.lower(), **values)
    with runtime.db.transaction() as session:
        session.execute(row.on_conflict_do_update(index_elements=["repository_id", "login"], set_=values))
    return role
