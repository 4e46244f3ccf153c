from types import SimpleNamespace

import numpy as np
import pytest
from omegaconf import OmegaConf
from sklearn import cluster

from framework import Points, UsageError
from framework.plugins.clusterers.scikit import ScikitLearn


def test_an_estimator_that_chooses_its_count_runs_once(blobs):
    values = blobs(200, 3)
    clusterer = ScikitLearn(estimator="DBSCAN", params={"min_samples": 4, "eps": 0.07})
    assert len(list(clusterer.parts(range(2, 100)))) == 1
    [found] = clusterer.sweep(Points(values), [2, 3], 0)
    assert (found.k, found.params) == (None, "estimator=DBSCAN, eps=0.07, min_samples=4")
    np.testing.assert_array_equal(
        found.labels, cluster.DBSCAN(0.07, min_samples=4).fit_predict(values)
    )
    assert found.note == f"calls {sum(found.labels == -1)} of 200 problems noise"


@pytest.mark.parametrize("estimator", ["BisectingKMeans", "GaussianMixture", "SpectralClustering"])
def test_k_is_swept(estimator, blobs):
    found = ScikitLearn(estimator=estimator).sweep(Points(blobs(100, 3)), [2, 5], 0)
    assert [(p.k, len(set(p.labels))) for p in found] == [(2, 2), (5, 5)]


def test_a_count_in_params_is_not_swept(blobs):
    params = {"n_clusters": None, "distance_threshold": 1.0}
    clusterer = ScikitLearn(estimator="AgglomerativeClustering", params=params)
    assert [p.k for p in clusterer.sweep(Points(blobs(50, 3)), [2, 5], 0)] == [None]


def test_a_failed_fit_is_kept_with_its_cause(blobs):
    clusterer = ScikitLearn(estimator="OPTICS", params={"min_samples": 50})
    [found] = clusterer.sweep(Points(blobs(20, 2)), [2], 0)
    assert found.labels is None
    assert "min_samples" in found.note


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": "DBSCANN"}, "choose from: .*DBSCAN, GaussianMixture"),
        ({"estimator": "DBSCAN", "params": {"epsilon": 1}}, "choose from: .*eps,"),
        ({"estimator": "DBSCAN", "params": {"eps": -1}}, "'eps' parameter"),
    ],
)
def test_mistakes_are_refused_at_construction(options, message):
    with pytest.raises(UsageError, match=message):
        ScikitLearn(**options)


def test_only_pairwise_estimators_have_a_limit():
    study = SimpleNamespace(problems=range(100_000))
    ScikitLearn().check(study)
    with pytest.raises(UsageError, match="at most 20,000"):
        ScikitLearn(estimator="AgglomerativeClustering").check(study)


def test_params_take_new_keys_from_a_config():
    node = OmegaConf.structured(ScikitLearn)
    OmegaConf.set_readonly(node, None)
    node.merge_with_dotlist(["estimator=DBSCAN", "params.eps=0.2"])
    assert OmegaConf.to_object(node) == ScikitLearn(estimator="DBSCAN", params={"eps": 0.2})
    assert ScikitLearn().params == {}
