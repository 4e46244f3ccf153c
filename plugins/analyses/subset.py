"""A suite cut down to some of its problems."""

from collections.abc import Sequence

import attrs
import numpy as np

from framework import Problem, Suite


@attrs.frozen
class Subset:
    suite: Suite
    chosen: Sequence[Problem]

    @property
    def problems_per_job(self) -> int:
        return getattr(self.suite, "problems_per_job", len(self.chosen))

    def problems(self) -> Sequence[Problem]:
        return self.chosen

    def evaluate(self, problems: Sequence[Problem], X: np.ndarray) -> np.ndarray:
        return self.suite.evaluate(problems, X)
