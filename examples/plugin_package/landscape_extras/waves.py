"""A suite."""

import attrs
import numpy as np

import framework


@attrs.frozen(kw_only=True)
class Waves:
    """Shifted bowls with ripples of several heights, grouped by height."""

    dim: int = attrs.field(default=2, validator=framework.within(1))
    heights: tuple[int, ...] = attrs.field(
        default=(0, 10, 100), converter=tuple, validator=[framework.distinct, framework.within(0)]
    )
    instances: int = attrs.field(default=6, validator=framework.within(1))

    def problems(self):
        return [
            framework.Problem(
                id=f"h{height}_i{instance}",
                group=f"h{height}",
                lower=(-5.0,) * self.dim,
                upper=(5.0,) * self.dim,
                optimum=0.0,
                metadata={"height": height, "instance": instance},
            )
            for height in self.heights
            for instance in range(self.instances)
        ]

    def evaluate(self, problems, X):
        return np.array([self._values(X, **problem.metadata) for problem in problems])

    def _values(self, X, height, instance):
        Z = X - np.random.default_rng(instance).uniform(-2, 2, self.dim)
        return (Z**2 + height * (1 - np.cos(2 * np.pi * Z))).sum(axis=1)
