"""What an optimiser provides: `solve` or `advance`.

Either may have these optional members:

- `population`, `generations` and `runs`, fields that replace the study's unless they are None.
- `reseed`, a field: any value but 0 gives it start populations and seeds of its own.
- `least_population`, below which the study refuses to start.
- `bind()`, which returns the frozen attrs object that is run in its place. A `Path` field of
  that object is keyed by content and listed in the manifest.
- `check(study)`, as for every component.
"""

from typing import Protocol

from .batch import Batch, Run


class Optimizer(Protocol):
    """Makes one run at a time."""

    def solve(self, run: Run) -> None:
        """Minimise, beginning with `run.start` and drawing all randomness from `run.seed`."""


class LockStepOptimizer(Protocol):
    """Advances many runs together.

    With `members`, a tuple of names, it is a portfolio: each problem gets one run for each member,
    and `batch.member` says which. A run's result must not depend on the others in its batch.
    """

    def advance(self, batch: Batch) -> None:
        """Minimise, beginning with `batch.start` and drawing all randomness from `batch.seeds`."""
