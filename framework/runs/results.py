"""How well optimisers did, as plain data that runs or files can fill."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ..data import Problem


@attrs.frozen(kw_only=True, eq=False)
class Curves:
    """The best-so-far curves of some runs, held as their improvements.

    `problem`, `optimizer` and `run` are each run's index in `Performance.best`, and `improvements`
    is how many it made. `times` (evaluation numbers, from 1) and `values` list them run after run.
    """

    problem: np.ndarray
    optimizer: np.ndarray
    run: np.ndarray
    improvements: np.ndarray
    times: np.ndarray
    values: np.ndarray

    @property
    def index(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.problem, self.optimizer, self.run

    @property
    def owner(self) -> np.ndarray:
        """Which of these runs made each improvement."""
        return np.repeat(np.arange(len(self.improvements)), self.improvements)

    def at(self, evaluations: ArrayLike) -> np.ndarray:
        """The (runs, len(evaluations)) best values so far; infinite before the first finite one."""
        stride = int(self.times.max(initial=0)) + 1
        runs = np.arange(len(self.improvements))[:, None]
        wanted = runs * stride + np.minimum(evaluations, stride - 1)
        ends = np.searchsorted(self.owner * stride + self.times.astype(np.int64), wanted, "right")
        begins = (np.cumsum(self.improvements) - self.improvements)[:, None]
        return np.append(np.inf, self.values)[np.where(ends > begins, ends, 0)]


@attrs.frozen(kw_only=True, eq=False)
class Performance:
    """Every run's result at one number of evaluations.

    - `problems` and `optimizers` label the first two axes. A portfolio's members are named
      `<portfolio>.<member>`, and `portfolios` lists them under the portfolio's name.
    - `best` is (problems, optimizers, runs): the least value within `budget` evaluations. It is
      infinite for a run that saw no finite value, and NaN where there is no such run.
    - `evaluations`, of the same shape, counts those made within the budget. It and `budget` are
      None for results that were not measured in evaluations.
    - `curves` can be iterated again and again, for all runs in chunks, or is None. Curves may go
      on past the budget.
    - `notes` are sentences on how the runs went, for the report.
    """

    problems: Sequence[Problem]
    optimizers: Sequence[str]
    best: np.ndarray
    evaluations: np.ndarray | None = None
    budget: int | None = None
    portfolios: Mapping[str, Sequence[str]] = attrs.field(factory=dict)
    curves: Iterable[Curves] | None = None
    notes: Sequence[str] = ()

    @property
    def reference(self) -> np.ndarray:
        """Each problem's optimum or, where that is unknown, the least value of any run."""
        found = np.fmin.reduce(self.best, axis=(1, 2))
        known = np.array([each.optimum for each in self.problems], dtype=float)
        return np.where(np.isnan(known), np.where(np.isfinite(found), found, 0), known)

    @property
    def precision(self) -> np.ndarray:
        """`best` less the `reference`."""
        return np.maximum(self.best - self.reference[:, None, None], 0)

    @property
    def normalised(self) -> np.ndarray:
        """`best` scaled over the optimisers, for each problem and run, from 0 (best) to 1 (worst).

        Its median over runs is the score of Cenikj et al., "Landscape features in single-objective
        continuous optimization: have we hit a wall in algorithm selection generalization?". A run
        that saw no finite value scores 1; others that all tie score 0.
        """
        # Halved, so that the range of huge values does not overflow.
        finite = np.where(np.isinf(self.best), np.nan, self.best) / 2
        excess = finite - np.fmin.reduce(finite, axis=1, keepdims=True)
        spread = np.fmax.reduce(excess, axis=1, keepdims=True)
        return np.where(np.isinf(self.best), 1.0, excess / np.where(spread > 0, spread, 1))
