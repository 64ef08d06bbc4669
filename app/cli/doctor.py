"""`samecause doctor`: check the installation, and say how to mend it."""

import shutil
import sys
import textwrap
from typing import Annotated

import typer

from app.ops.boot import open_runtime
from app.ops.doctor.checkup import check_up
from app.ops.doctor.findings import Finding, Level
from app.ops.logs import configure_logging
from app.ops.secret_key import forget_secrets
from app.settings import load_settings

app = typer.Typer()

_COLOURS = {Level.OK: "green", Level.WARNING: "yellow", Level.FAILED: "red"}
_LEVEL_WIDTH, _CHECK_WIDTH = 9, 15


@app.command()
def doctor(
    forget: Annotated[
        bool,
        typer.Option(
            "--forget-secrets",
            help="First drop the stored App credentials and all sessions, for when the secret key is lost.",
        ),
    ] = False,
) -> None:
    """Check the database, the model, and the App's credentials, permissions, events and deliveries.

    Exits with 1 if a check failed. Warnings leave it at 0.
    """
    settings = load_settings()
    configure_logging(settings)
    if forget:
        typer.confirm("Drop the stored App credentials and end all sessions?", abort=True, err=True)
        with open_runtime(settings) as runtime:
            forget_secrets(runtime)
        typer.echo("Dropped. Restart the server, then set up an App or give its settings.", err=True)
    failed = False
    for finding in check_up(settings):
        _print(finding)
        failed |= finding.level is Level.FAILED
    raise typer.Exit(int(failed))


def _print(finding: Finding) -> None:
    margin = _LEVEL_WIDTH + _CHECK_WIDTH
    lines = [*finding.text.splitlines(), *([f"Mend: {finding.remedy}"] if finding.remedy else [])]
    if sys.stdout.isatty():
        width = max(shutil.get_terminal_size().columns - margin, 40)
        lines = [
            part
            for line in lines
            for part in textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
        ]
    level = typer.style(finding.level.ljust(_LEVEL_WIDTH), fg=_COLOURS[finding.level])
    typer.echo(level + finding.check.ljust(_CHECK_WIDTH) + f"\n{' ' * margin}".join(lines))
