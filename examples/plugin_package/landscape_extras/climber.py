"""An optimiser."""

import attrs
import numpy as np

import framework


@attrs.frozen(kw_only=True)
class Climber:
    """Gaussian steps around the best point so far; `step` is a share of the box."""

    step: float = attrs.field(default=0.05, validator=framework.within(0, 1))

    def solve(self, run):
        rng = np.random.default_rng(run.seed)
        X, y = run.start, run.evaluate(run.start)
        for _ in range(run.generations):
            best, value = X[y.argmin()], y.min()
            steps = rng.normal(0, self.step * (run.upper - run.lower), (run.population, run.dim))
            trials = np.clip(best + steps, run.lower, run.upper)
            X, y = np.vstack([best, trials]), np.append(value, run.evaluate(trials))
