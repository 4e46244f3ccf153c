"""A representation."""

import attrs
import numpy as np

import framework


@attrs.frozen(kw_only=True)
class Quantiles:
    """Evenly spaced inner quantiles of the sampled values, as shares of their range."""

    count: int = attrs.field(default=5, validator=framework.within(1))

    def describe(self, samples):
        levels = np.linspace(0, 1, self.count + 2)[1:-1]
        heights = samples.Y - samples.Y.min(axis=1, keepdims=True)
        spans = heights.max(axis=1, keepdims=True)
        values = np.quantile(heights, levels, axis=1).T / np.where(spans > 0, spans, np.nan)
        names = [f"q{number}" for number in range(1, self.count + 1)]
        return framework.Features(names, values, {"y is constant": np.flatnonzero(spans == 0)})
