"""`python -m app.cli.train_ranker`: for those who work on the matcher, so it is no `samecause` command."""

import hashlib
import json
import pickle
import sys
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

import signatures
from app.domain.errors import Failure, UserError
from app.matching.embedder import Embedder
from app.matching.ranker import WEIGHTS
from app.matching.reading import INDEX_VERSION
from app.ops.boot import scratch_database
from app.replay.inputs import read_duplicates, read_numbers
from app.replay.summary import Truth
from app.replay.timeline import timeline, with_names
from app.replay.training.cases import Project, replay_project
from app.replay.training.embeddings import CachingEmbedder
from app.replay.training.examples import examples_of
from app.replay.training.fitting import fit_projects
from app.replay.training.holdout import answer
from app.settings import Settings, load_settings
from app.sync.history.reader import read_history

HISTORY, DUPLICATES, QUERIES = "issues.jsonl.gz", "duplicates.csv", "queries.txt"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def train(
    folders: Annotated[
        list[Path], typer.Argument(help=f"One for each project, with {HISTORY} and {DUPLICATES}.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the weights.")] = WEIGHTS,
    held_out: Annotated[
        Path | None,
        typer.Option(
            help=f"Also write here each project's answers for its {QUERIES}, or else for a sample of its"
            " issues and all its duplicates, by a ranker trained on the other projects."
        ),
    ] = None,
    cache: Annotated[
        Path, typer.Option(help="Embeddings and replays are kept here. Delete *.pickle when search changes.")
    ] = Path(".cache/training"),
) -> None:
    """Train the ranker on the replays of several projects' histories."""
    # The order of the examples moves the last digits of the weights.
    folders = sorted((folder.resolve() for folder in folders), key=lambda folder: folder.name)
    if len({folder.name for folder in folders}) < max(len(folders), 3):
        raise UserError("Training needs three folders or more, with different names.")
    if absent := [f / name for f in folders for name in (HISTORY, DUPLICATES) if not (f / name).is_file()]:
        raise UserError(f"There is no file {absent[0]}.")
    for folder in filter(None, (out, held_out, cache)):
        folder.mkdir(parents=True, exist_ok=True)
    settings = load_settings()
    with closing(CachingEmbedder(settings, cache)) as embedder:
        projects = [_replayed(settings, embedder, folder, cache) for folder in folders]
    for meaning in (True, False):
        print(f"Training {'with' if meaning else 'without'} embeddings.", file=sys.stderr)
        examples = [list(examples_of(project, meaning=meaning)) for project in projects]
        ranker, strangers = fit_projects(examples, meaning=meaning)
        ranker.save(out)
        if held_out:
            for folder, project, stranger in zip(folders, projects, strangers, strict=True):
                asked = _queries(folder, project.truth) or project.sample | project.truth.duplicates
                lines = (json.dumps(verdict.to_json()) + "\n" for verdict in answer(project, stranger, asked))
                name = f"{folder.name}{'' if meaning else '.without-embeddings'}.jsonl"
                (held_out / name).write_text("".join(lines), encoding="utf-8")


def _replayed(settings: Settings, embedder: Embedder, folder: Path, cache: Path) -> Project:
    digest = hashlib.sha256(f"{INDEX_VERSION} {signatures.version()}".encode())
    for name in (HISTORY, DUPLICATES, QUERIES):
        digest.update((folder / name).read_bytes() if (folder / name).exists() else b"")
    kept = cache / f"{folder.name}-{digest.hexdigest()[:12]}.pickle"
    if kept.exists():
        project: Project = pickle.loads(kept.read_bytes())
        return project
    pairs = read_duplicates(folder / DUPLICATES)
    events = list(with_names(timeline(read_history(folder / HISTORY), pairs)))
    truth = Truth(events, pairs)
    if not embedder.prepare():
        raise Failure(embedder.problem)
    with scratch_database(settings) as db, Progress(console=Console(stderr=True)) as progress:
        bar = progress.add_task(f"Replaying {folder.name}", total=len(truth.position))
        asked = _queries(folder, truth)
        project = replay_project(db, embedder, events, pairs, asked, lambda n: progress.advance(bar, n))
    kept.with_suffix(".partial").write_bytes(pickle.dumps(project))
    kept.with_suffix(".partial").replace(kept)
    return project


def _queries(folder: Path, truth: Truth) -> Collection[int]:
    return read_numbers(folder / QUERIES, truth.position) if (folder / QUERIES).exists() else ()


if __name__ == "__main__":
    try:
        app()
    except (UserError, Failure) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UserError) else 1)
