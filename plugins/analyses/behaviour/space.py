"""The behavioural space: features to principal components, and those to a t-SNE map."""

from collections.abc import Sequence

import attrs
import numpy as np
import pandas as pd

from framework import Preparation, Study

from ..tsne import tsne_job
from .sets import Frames

KEPT_VARIANCE = 0.95


@attrs.frozen(eq=False)
class Space:
    """`scores` and `map` are indexed by set, optimiser, problem and axis.

    `features` has their rows, flattened, and `shares` is each component's share of the variance.
    """

    optimizers: Sequence[str]
    features: pd.DataFrame
    scores: np.ndarray
    shares: np.ndarray
    map: np.ndarray
    note: str

    @classmethod
    def of(cls, study: Study, sets: Sequence[Frames], perplexity: float, name: str) -> "Space":
        """One space for all the sets, as separate maps cannot be compared."""
        features = pd.concat([frame for frames in sets for frame in frames.values()])
        preparation = Preparation.fit(features, "standard", name)
        left, singular, right = np.linalg.svd(preparation.transform(features), full_matrices=False)
        shares = singular**2 / np.square(singular).sum()
        count = max(int(np.searchsorted(shares.cumsum(), KEPT_VARIANCE, side="right")) + 1, 2)
        # The sign of a component is arbitrary, and differs between libraries.
        signs = np.sign(right[np.arange(len(right)), np.abs(right).argmax(axis=1)])
        padding = (0, max(count - len(singular), 0))
        scores = np.pad(left * singular * signs, ((0, 0), padding))[:, :count]
        [result] = study.compute("t-SNE", tsne_job, [(scores, 2, perplexity, study.settings.seed)])
        shape = (len(sets), len(sets[0]), -1)
        return cls(
            optimizers=list(sets[0]),
            features=features[preparation.medians.index].fillna(preparation.medians),
            scores=scores.reshape(*shape, count),
            shares=np.pad(shares, padding)[:count],
            map=result["map"].astype(float).reshape(*shape, 2),
            note=f"{preparation.note} {count} principal components keep "
            f"{shares[:count].sum():.1%} of the variance.",
        )

    @property
    def axes(self) -> dict[str, np.ndarray]:
        """The coordinates that are drawn, for the rows of `features`."""
        return {
            f"{name}{axis + 1}": points[..., axis].ravel()
            for name, points in (("pc", self.scores), ("z", self.map))
            for axis in range(2)
        }

    def best_measures(self) -> pd.DataFrame:
        """For each axis, the feature that correlates with it most."""
        features = self.features.reset_index(drop=True)
        rows = []
        for axis, values in self.axes.items():
            if np.ptp(values):
                correlations = features.corrwith(pd.Series(values))
                best = correlations.abs().idxmax()
                rows.append((axis, best, correlations[best]))
        return pd.DataFrame(rows, columns=["axis", "feature", "correlation"])
