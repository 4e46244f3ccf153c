import numpy as np
import pandas as pd
import pytest

from framework import Samples
from framework.plugins.representations.ela import Ela
from framework.plugins.representations.ela.names import NAMES


@pytest.fixture
def describe():
    """One problem's features, of every group unless told otherwise, and the reasons given."""

    def run(X, y, **options):
        features = Ela(**{"groups": tuple(NAMES), **options}).describe(Samples(X, y[None]))
        return pd.Series(features.values[0], features.names), list(features.reasons)

    return run


@pytest.fixture
def landscape():
    """A seeded, rugged sample."""

    def make(n=200, d=3, seed=0):
        X = np.random.default_rng(seed).uniform(-5, 5, (n, d))
        return X, ((X - 1) ** 2 * np.arange(1, d + 1) + 9 * np.cos(3 * X)).sum(axis=1)

    return make
