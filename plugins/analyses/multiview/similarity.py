"""How alike two views are, without clustering either and without an n x n matrix."""

import itertools
from collections.abc import Mapping
from functools import cached_property

import attrs
import numpy as np
import pandas as pd

LEAST_PROBLEMS = 4
"""The unbiased estimator divides by n - 3."""
RANK_TOLERANCE = 1e-6


def centred(values: np.ndarray) -> np.ndarray:
    """Centred, with variances that add up to 1."""
    values = values / np.abs(values).max()
    values = values - values.mean(axis=0)
    return values / np.sqrt(values.var(axis=0).sum())


def _hsic(X: np.ndarray, Y: np.ndarray) -> float:
    """The unbiased estimator of Song et al., "Feature selection via dependence maximization",
    for linear kernels of centred columns, less its constant factor.
    """
    n, x, y = len(X), (X**2).sum(axis=1), (Y**2).sum(axis=1)
    return float(
        ((X.T @ Y) ** 2).sum() - n / (n - 2) * x @ y + x.sum() * y.sum() / (n - 1) / (n - 2)
    )


def cka(X: np.ndarray, Y: np.ndarray) -> float:
    """Linear CKA (Kornblith et al., "Similarity of neural network representations revisited").

    The plain estimator gives wide views of few problems a high score for nothing; this gives 0.
    """
    X, Y = centred(X), centred(Y)
    own = _hsic(X, X), _hsic(Y, Y)
    # A view that only sets one problem apart has no structure left.
    return _hsic(X, Y) / np.sqrt(own[0] * own[1]) if min(own) > 1e-9 * len(X) ** 2 else np.nan


@attrs.frozen(eq=False, slots=False)
class Geometry:
    """A prepared view, with what the measures need of it."""

    values: np.ndarray
    count: int

    @cached_property
    def neighbours(self) -> np.ndarray:
        """Each problem's `count` nearest others."""
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=self.count, algorithm="brute")
        return search.fit(centred(self.values)).kneighbors(return_distance=False)

    @cached_property
    def whitened(self) -> "Geometry":
        """With the same spread in every direction, which undoes any invertible linear map."""
        axes, lengths, _ = np.linalg.svd(centred(self.values), full_matrices=False)
        return Geometry(axes[:, lengths > RANK_TOLERANCE * lengths[0]], self.count)

    def shared(self, other: "Geometry") -> np.ndarray:
        """For each problem, the share of its neighbours that it has in the other view too."""
        both = np.sort(np.hstack([self.neighbours, other.neighbours]), axis=1)
        return (np.diff(both, axis=1) == 0).sum(axis=1) / self.count


MEASURES = {
    "cka": lambda a, b: cka(a.values, b.values),
    "overlap": lambda a, b: float(a.shared(b).mean()),
}


def agreement(views: Mapping[str, Geometry]) -> pd.DataFrame:
    """A row for each pair of views."""
    rows = [
        (
            first,
            second,
            *(measure(a, b) for measure in MEASURES.values()),
            *(measure(a.whitened, b.whitened) for measure in MEASURES.values()),
            a.count / (len(a.values) - 1),
        )
        for (first, a), (second, b) in itertools.combinations(views.items(), 2)
    ]
    whitened = [f"{measure}_whitened" for measure in MEASURES]
    columns = ["view_a", "view_b", *MEASURES, *whitened, "overlap_chance"]
    return pd.DataFrame(rows, columns=columns)
