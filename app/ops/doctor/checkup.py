"""All the checks, in the order in which one would mend things."""

from collections.abc import Iterator
from contextlib import ExitStack

from app.domain.errors import Failure, UserError
from app.ops.boot import open_runtime
from app.ops.doctor import github, server
from app.ops.doctor.findings import Finding, Level
from app.settings import Settings


def check_up(settings: Settings) -> Iterator[Finding]:
    with ExitStack() as cleanup:
        try:
            runtime = cleanup.enter_context(open_runtime(settings))
        except (Failure, UserError) as error:
            yield Finding("database", Level.FAILED, str(error), "The other checks need the database.")
            return
        yield server.database(runtime)
        key = server.secret_key(runtime)
        yield key
        yield from server.admin_token(settings)
        yield server.model(runtime)
        yield from server.queue(runtime)
        if key.level is Level.OK or settings.github_app_id:
            yield from github.check_app(runtime)
        yield from server.repositories(runtime)
