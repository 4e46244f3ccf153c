"""The few problems that best cover a suite in all views. Cached subsets depend on this module."""

from collections.abc import Iterator, Sequence

import numpy as np

from .similarity import centred

CANDIDATES = 500
RANDOM_SUBSETS = 20
BLOCK = 2**20
"""The distances held at a time."""


def _distances(values: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Those from `rows` to every problem, in blocks of rows."""
    norms, step = (values**2).sum(axis=1), max(BLOCK // len(values), 1)
    for first in range(0, len(rows), step):
        block = rows[first : first + step]
        squared = (-2 * values[block]) @ values.T
        squared += norms
        squared += norms[block, None]
        yield np.sqrt(np.maximum(squared, 0, out=squared), out=squared)


def _nearest(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.min([block.min(axis=0) for block in _distances(values, rows)], axis=0)


def subset_job(views: Sequence[np.ndarray], size: int, seed: int) -> dict[str, np.ndarray]:
    """Adds, one by one, the problem that most lowers the sum over views of the mean distance to the
    nearest chosen problem. Each step tries a seeded draw of candidates (Mirzasoleiman et al.,
    "Lazier than lazy greedy").

    `distances` is (size, views), after each step. `served` is the share of problems that each
    chosen one is nearest to, as a mean over views, and `random` is (draws, views).
    """
    views = [centred(each).astype(np.float32) for each in views]
    rng, count = np.random.default_rng(seed), len(views[0])
    nearest = np.full((len(views), count), np.inf, dtype=np.float32)
    owner = np.zeros(nearest.shape, dtype=np.int64)
    chosen, distances = np.empty(size, dtype=np.int64), np.empty((size, len(views)))
    for step in range(size):
        tried = rng.permutation(np.delete(np.arange(count), chosen[:step]))[:CANDIDATES]
        costs = [
            np.concatenate(
                [np.minimum(each, so_far).sum(axis=1) for each in _distances(view, tried)]
            )
            for view, so_far in zip(views, nearest, strict=True)
        ]
        chosen[step] = tried[np.sum(costs, axis=0).argmin()]
        own = np.array([np.linalg.norm(view - view[chosen[step]], axis=1) for view in views])
        owner[own < nearest] = step
        nearest = np.minimum(nearest, own)
        distances[step] = nearest.mean(axis=1)
    draws = (rng.choice(count, size, replace=False) for _ in range(RANDOM_SUBSETS))
    return {
        "chosen": chosen,
        "distances": distances,
        "served": np.bincount(owner.ravel(), minlength=size) / owner.size,
        "random": np.array([[_nearest(view, rows).mean() for view in views] for rows in draws]),
    }
