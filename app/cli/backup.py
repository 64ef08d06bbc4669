"""`samecause backup`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from app.domain.errors import UserError
from app.ops.backup import dump, dump_to_file
from app.ops.boot import open_database
from app.ops.logs import configure_logging
from app.settings import load_settings
from app.store.encryption import has_key, key_file

app = typer.Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="Where to write it; - for stdout.")]) -> None:
    """Write the database to a file, with pg_dump. The server may go on running.

    The secret key is not in the file, and must be kept along with it.
    """
    settings = load_settings()
    configure_logging(settings)
    to_stdout = file == Path("-")
    if to_stdout and sys.stdout.isatty():
        raise UserError("A backup is binary. Name a file, or redirect the output.")
    with open_database(settings) as db:
        if to_stdout:
            dump(settings, db, None)
        else:
            dump_to_file(settings, db, file)
            print(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")
    in_file = has_key(settings) and settings.secret_key is None
    print(
        "The backup does not hold the secret key, which opens the stored App credentials. "
        f"Keep {key_file(settings) if in_file else 'SAMECAUSE_SECRET_KEY'} along with it.",
        file=sys.stderr,
    )
