"""A feature function as a plugin in one file: add `plugins=examples/roughness.py` to a command."""

import numpy as np

import framework


def roughness(X, y, neighbours=5):
    """How much a point's rank differs from the ranks of its nearest neighbours."""
    ranks = y.argsort().argsort() / len(y)
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    nearest = distances.argsort(axis=1)[:, 1 : neighbours + 1]
    gaps = np.abs(ranks[nearest] - ranks[:, None]).mean(axis=1)
    minima = (ranks[nearest] > ranks[:, None]).all(axis=1)
    return {"gap": gaps.mean(), "gap_sd": gaps.std(), "minima": minima.mean()}


@framework.hookimpl
def register_representations(register):
    register("roughness", roughness)
