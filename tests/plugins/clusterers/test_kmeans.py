import numpy as np
import pytest
from sklearn import cluster

from framework import Points
from framework.plugins.clusterers.kmeans import KMeans
from framework.plugins.clusterers.lloyd import lloyd


def centres(values, labels):
    return np.array([values[labels == c].mean(axis=0) for c in range(labels.max() + 1)])


def inertia(values, labels):
    return ((values - centres(values, labels)[labels]) ** 2).sum()


def improve(values, start):
    labels = start.astype(np.int32)
    lloyd(Points(values).squared, labels, np.empty((start.max() + 1, len(values)), np.float32))
    return labels


@pytest.mark.parametrize("k", [2, 9, 60])
@pytest.mark.parametrize("seed", range(3))
def test_the_same_start_reaches_scikit_learns_labels(k, seed, blobs):
    values = blobs(700, 20, seed)
    start = ((values[:, None] - values[:k]) ** 2).sum(axis=2).argmin(axis=1)
    theirs = cluster.KMeans(k, init=values[:k], n_init=1, tol=0).fit_predict(values)
    np.testing.assert_array_equal(improve(values, start), theirs)


def test_an_emptied_cluster_takes_the_farthest_point():
    # Cluster 1 starts as {1, 10} and loses both. 14.5 is then the farthest from a centre.
    values = np.array([[0.0], [1], [10], [11], [11], [14.5]])
    assert improve(values, np.array([0, 1, 1, 2, 2, 2])).tolist() == [0, 0, 2, 2, 2, 1]


@pytest.mark.parametrize("k", [8, 50])
def test_own_starts_are_as_good_as_scikit_learns(k, blobs):
    values = blobs(600, 10)
    ours, theirs = [], []
    for seed in range(8):
        ten, twenty = (inertia(values, p.labels) for p in KMeans().sweep(Points(values), [k], seed))
        assert twenty <= ten
        ours.append(ten)
        theirs.append(cluster.KMeans(k, n_init=10, random_state=seed).fit(values).inertia_)
    assert np.mean(ours) <= 1.01 * np.mean(theirs)


def test_duplicates_stay_together():
    values = np.tile(np.eye(3), (4, 1))
    [found] = KMeans(starts=[2]).sweep(Points(values), [5], 0)
    assert found.note == "gave 3 of 5 clusters: too few distinct rows"
    np.testing.assert_array_equal(found.labels, np.tile(found.labels[:3], 4))
