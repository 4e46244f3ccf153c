"""Predicts the optimisers' regrets from features, and measures the gain on unseen functions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from framework import Preparation, Problem, derive_seed

from ..selection.gaps import Bootstrap
from ..selection.splits import folds

DEALS = 5
ALPHA = 0.05
FOREST = {"n_estimators": 50, "min_samples_leaf": 5, "max_features": 1 / 3}
LARGEST = 1e30
"""Trees work in float32."""


def predicted(known: pd.DataFrame, regrets: np.ndarray, new: pd.DataFrame, seed: int) -> np.ndarray:
    """The `new` problems' regrets; those of the `known` are (problems, optimizers, budgets) too."""
    from sklearn.ensemble import ExtraTreesRegressor

    preparation = Preparation.fit(known, "standard")
    forest = ExtraTreesRegressor(**FOREST, random_state=derive_seed(seed, "forest") % 2**32)
    forest.fit(preparation.transform(known), regrets.reshape(len(known), -1))
    found = forest.predict(preparation.transform(new).clip(-LARGEST, LARGEST))
    return found.reshape(len(new), *regrets.shape[1:])


def _losses(regrets: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The (problems, budgets) regrets of choosing the optimiser that is expected to do best."""
    chosen = np.broadcast_to(expected, regrets.shape).argmin(axis=1, keepdims=True)
    return np.take_along_axis(regrets, chosen, axis=1)[:, 0]


def gains(
    problems: Sequence[Problem], features: pd.DataFrame, regrets: np.ndarray, seed: int
) -> pd.DataFrame:
    """For each budget, the decades that the model's choice gains on functions it has not seen.

    `gain` is over the single best of the training problems, `over_named` over that of all the
    problems, which has hindsight, and `over_any` over an optimiser drawn at random.
    """
    tested, results = [], []
    for fold in folds("unseen", problems, seed, DEALS):
        train, test = regrets[fold.train], regrets[fold.test]
        losses = _losses(test, predicted(features[fold.train], train, features[fold.test], seed))
        single, named = (_losses(test, each.mean(axis=0)) for each in (train, regrets))
        tested.append(np.flatnonzero(fold.test))
        results.append(np.stack([single, named, test.mean(axis=1)], axis=2) - losses[..., None])
    rows = np.concatenate(tested)
    # A problem counts once, however many deals test it.
    weights, gained = 1 / np.bincount(rows)[rows], np.concatenate(results)
    bootstrap = Bootstrap.of(problems, ALPHA, seed)
    intervals = [
        bootstrap.interval(bootstrap.ratios(rows, weights * column, weights))
        for column in gained[..., 0].T
    ]
    means = np.average(gained, axis=0, weights=weights)
    columns = ["gain", "low", "high", "over_named", "over_any"]
    return pd.DataFrame(np.column_stack([means[:, 0], intervals, means[:, 1:]]), columns=columns)
