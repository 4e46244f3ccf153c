"""Short runs on a toy function, which show an optimiser's faults at no cost in evaluations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ..data import Problem
from ..errors import UsageError
from .batch import Batch
from .job import RunError, drive, latin_hypercube

if TYPE_CHECKING:
    from ..study import Study
    from .planning import Entrant

GENERATIONS = 3


@attrs.frozen
class Bowl:
    """A quadratic in one box."""

    problem: Problem

    def problems(self) -> list[Problem]:
        return [self.problem]

    def evaluate(self, problems: Sequence[Problem], X: np.ndarray) -> np.ndarray:
        centre = np.average([self.problem.lower, self.problem.upper], axis=0, weights=(2, 1))
        return np.square(X - centre).sum(axis=1)[None]


def _points(study: Study, entrant: Entrant, seed: int) -> np.ndarray:
    """What the optimiser evaluates with that seed, always from the same start population."""
    box = study.problems[0]
    toy = Problem(id="a toy function", group="", lower=box.lower, upper=box.upper)
    start = latin_hypercube(toy, entrant.population, np.random.default_rng(0))
    members = len(entrant.members)
    batch = Batch(Bowl(toy), [toy], start[None], [seed], GENERATIONS, members)
    try:
        drive(entrant.optimizer, batch)
    except RunError as error:
        raise UsageError(f"optimizer {entrant.name} cannot run: {error}") from error
    return batch.X[:, : batch.budget - batch.remaining]


def rehearse(study: Study, optimizer: Any) -> None:
    """Raise `UsageError` if this optimiser of the study fails on a toy function."""
    for name, entrant in study.runs.entrants.items():
        if study.optimizers[name] is optimizer:
            entrant.check_population()
            _points(study, entrant, seed=1)


def seed_notes(study: Study, entrant: Entrant) -> list[str]:
    """A sentence for the report, if the seed does not decide the optimiser's course."""
    first, again, other = (_points(study, entrant, seed) for seed in (1, 1, 2))
    if not np.array_equal(first, again):
        return [
            f"{entrant.name} ignores its seed: on a toy function, two runs with the same seed "
            "differed, so its results cannot be repeated."
        ]
    if np.array_equal(first, other):
        return [
            f"{entrant.name} ignores its seed: on a toy function, two seeds gave the same run, so "
            "its runs differ by their start populations at most."
        ]
    return []
