"""Score the rows of a table with the shipped weights, which `python -m app.cli.train_ranker` makes.

A row's score is a linear model's, corrected by boosted trees. The rows then compete with each other and with
"none of these", so two equally good candidates share their confidence and a pool of poor ones has little.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from app.matching.features import Table
from app.matching.vectors import Floats

if TYPE_CHECKING:
    from lightgbm import Booster

WEIGHTS = Path(__file__).with_name("weights")
_LIMIT = 30


@dataclass(frozen=True)
class Line:
    """y = slope * x + intercept"""

    slope: float = 1.0
    intercept: float = 0.0


@dataclass(frozen=True)
class Ranker:
    reads_meaning: bool
    bias: float
    weights: dict[str, float]
    """By feature, in the order in which the trees number them."""
    trees: "Booster"
    calibration: Line
    """From the log-odds of winning the competition to those of being a duplicate's original."""

    def scores(self, rows: Floats) -> Floats:
        correction = self.trees.predict(rows, raw_score=True, num_threads=1)
        scores: Floats = linear_scores(rows, list(self.weights.values()), self.bias) + np.asarray(correction)
        return scores

    def confidences(self, table: Table) -> Floats:
        odds = log_odds(self.scores(np.column_stack([table.columns[name] for name in self.weights])))
        chances: Floats = 1 / (1 + np.exp(-self.calibration.slope * odds - self.calibration.intercept))
        return chances

    def save(self, folder: Path) -> None:
        path = _path(folder, self.reads_meaning)
        spec = {"calibration": asdict(self.calibration), "bias": self.bias, "weights": self.weights}
        path.with_suffix(".json").write_text(json.dumps(spec, indent=1) + "\n", encoding="utf-8")
        path.with_suffix(".txt").write_text(self.trees.model_to_string(), encoding="utf-8")


def confidences(table: Table) -> Floats:
    return load(WEIGHTS, table.has_meaning).confidences(table)


@cache
def load(folder: Path, reads_meaning: bool) -> Ranker:
    # Imported here, as it takes a second that most commands need not spend.
    from lightgbm import Booster

    path = _path(folder, reads_meaning)
    spec = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    trees = Booster(model_str=path.with_suffix(".txt").read_text(encoding="utf-8"))
    return Ranker(reads_meaning, spec["bias"], spec["weights"], trees, Line(**spec["calibration"]))


def linear_scores(rows: Floats, weights: Sequence[float], bias: float) -> Floats:
    scores: Floats = np.einsum("ij,j->i", np.nan_to_num(rows), np.asarray(weights)) + bias
    return scores


def log_odds(scores: Floats) -> Floats:
    """Of each row against all the others and "none of these", whose score is 0."""
    strengths = np.exp(np.clip(scores, -_LIMIT, _LIMIT))
    odds: Floats = np.log(strengths / (1 + np.maximum(strengths.sum() - strengths, 0)))
    return odds


def _path(folder: Path, reads_meaning: bool) -> Path:
    return folder / ("with-embeddings" if reads_meaning else "without-embeddings")
