import numpy as np
import pytest
from sklearn import cluster
from sklearn.metrics import rand_score

from framework import Points
from framework.plugins.clusterers.hierarchical import Agglomerative, Birch


@pytest.mark.parametrize("linkage", ["ward", "average", "complete"])
@pytest.mark.parametrize("tied", [False, True])
def test_agglomerative_gives_scikit_learns_partitions(linkage, tied, blobs):
    values = np.round(blobs(300, 3) * 4) if tied else blobs(300, 8)
    for ours in Agglomerative(linkage=[linkage]).sweep(Points(values), [2, 7, 85, 299], 0):
        theirs = cluster.AgglomerativeClustering(ours.k, linkage=linkage).fit_predict(values)
        assert rand_score(ours.labels, theirs) == 1


@pytest.mark.filterwarnings("ignore:Number of subclusters")
@pytest.mark.parametrize("threshold", [0.1, 0.3, 5.0])
def test_birch_gives_scikit_learns_partitions(threshold, blobs):
    values = blobs(400, 10)
    for ours in Birch(threshold=[threshold]).sweep(Points(values), [2, 7, 85], 0):
        theirs = cluster.Birch(threshold=threshold, n_clusters=ours.k).fit_predict(values)
        assert rand_score(ours.labels, theirs) == 1


def test_birch_says_when_it_has_too_few_subclusters():
    values = np.array([[0.0], [0.1], [5], [5.1], [9], [9.1]])
    enough, short = Birch(threshold=[1]).sweep(Points(values), [3, 5], 0)
    assert (enough.params, enough.note) == ("threshold=1.0", "")
    assert short.note == "gave 3 of 5 clusters: the threshold leaves only 3 subclusters"
