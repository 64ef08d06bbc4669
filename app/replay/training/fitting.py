"""Fit a ranker to examples. The same examples always give the same weights."""

from collections.abc import Sequence
from dataclasses import replace

import lightgbm
import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from app.domain.errors import UserError
from app.matching.ranker import Line, Ranker, linear_scores, log_odds
from app.matching.vectors import Floats
from app.replay.training.examples import Example

_RIDGE = 10
_TREES = 150
_PARAMETERS = {
    "learning_rate": 0.05,
    "num_leaves": 12,
    "feature_fraction": 0.25,
    "extra_trees": True,
    "max_bin": 63,
    "min_sum_hessian_in_leaf": 2,
    "lambda_l2": 10,
    "max_delta_step": 2,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "seed": 0,
    "verbose": -1,
}
# A comment shows no more, so only these need a true confidence.
_CALIBRATED_ROWS = 3


def fit_projects(projects: Sequence[Sequence[Example]], *, meaning: bool) -> tuple[Ranker, list[Ranker]]:
    """The ranker that learned from all, and for each project one that learned from the others.

    Confidence is calibrated on projects that the scoring ranker never saw, as a user's will be.
    """
    if len(projects) < 3 or not all(any(e.is_duplicate and e.right.any() for e in p) for p in projects):
        raise UserError("Training needs three histories or more, each with known duplicates.")
    others = [[j for j in range(len(projects)) if j != k] for k in range(len(projects))]
    # Sums taken by several threads differ from run to run.
    with threadpool_limits(1):
        held_out = [_fit([example for j in rest for example in projects[j]], meaning) for rest in others]
        trials = [_trial(ranker, project) for ranker, project in zip(held_out, projects, strict=True)]
        whole = _fit([example for project in projects for example in project], meaning)
        return _calibrated(whole, trials), [
            _calibrated(ranker, [trials[j] for j in rest])
            for ranker, rest in zip(held_out, others, strict=True)
        ]


class _Contest:
    """The loss: minus the log of the chance that a right row wins, or "none of these" if there is none."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._right = np.concatenate([example.right for example in examples])
        self._offsets = np.concatenate([example.offsets for example in examples])
        self._weights = np.array([example.weight for example in examples])
        self._groups = np.repeat(np.arange(len(examples)), [len(example.right) for example in examples])

    def loss(self, scores: Floats) -> tuple[float, Floats, Floats]:
        """With its gradient and curvature."""
        groups, strengths = self._groups, np.exp(np.clip(scores + self._offsets, -30, 30))
        everyone, winners = 1 + np.bincount(groups, strengths), np.bincount(groups, strengths * self._right)
        winners = np.where(winners > 0, winners, 1)
        chances, wanted = strengths / everyone[groups], strengths * self._right / winners[groups]
        weights = self._weights[groups]
        total = float(self._weights @ np.log(everyone / winners))
        return total, weights * (chances - wanted), weights * chances * (1 - chances) + 1e-6


def _fit(examples: Sequence[Example], meaning: bool) -> Ranker:
    names, contest = list(examples[0].names), _Contest(examples)
    rows = np.vstack([example.rows for example in examples])
    weights, bias = _fit_linear(rows, contest)
    start = linear_scores(rows, weights, bias)
    trees = lightgbm.train(
        _PARAMETERS | {"objective": lambda scores, _: contest.loss(start + scores)[1:]},
        lightgbm.Dataset(rows, np.zeros(len(rows)), feature_name=names),
        _TREES,
    )
    return Ranker(meaning, bias, dict(zip(names, weights, strict=True)), trees, Line())


def _fit_linear(rows: Floats, contest: _Contest) -> tuple[list[float], float]:
    scaled = np.nan_to_num(rows)
    mean, spread = scaled.mean(axis=0, dtype=np.float64), scaled.std(axis=0, dtype=np.float64) + 1e-3
    scaled -= mean
    scaled /= spread

    def objective(values: Floats) -> tuple[float, Floats]:
        bias, weights = values[0], values[1:]
        loss, gradient, _ = contest.loss(scaled @ weights.astype(np.float32) + bias)
        slopes = gradient.astype(np.float32) @ scaled + 2 * _RIDGE * weights
        return loss + _RIDGE * float(weights @ weights), np.append(gradient.sum(), slopes)

    start = np.append(-7, np.zeros(len(mean)))
    best = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
    weights = best[1:] / spread
    return [_rounded(weight) for weight in weights], _rounded(best[0] - weights @ mean)


def _trial(ranker: Ranker, examples: Sequence[Example]) -> Floats:
    """For the best rows of each known duplicate: their log-odds, and whether they were right."""
    outcomes = []
    for example in examples:
        if example.is_duplicate:
            odds = log_odds(ranker.scores(example.rows) + example.offsets) - example.offsets
            best = np.argsort(-odds, kind="stable")[:_CALIBRATED_ROWS]
            outcomes.append(np.column_stack([odds[best], example.right[best]]))
    return np.vstack(outcomes)


def _calibrated(ranker: Ranker, trials: Sequence[Floats]) -> Ranker:
    outcomes = np.vstack(trials)
    curve = LogisticRegression().fit(outcomes[:, :1], outcomes[:, 1])
    return replace(ranker, calibration=Line(_rounded(curve.coef_[0, 0]), _rounded(curve.intercept_[0])))


def _rounded(value: float) -> float:
    return float(f"{value:.5g}")
