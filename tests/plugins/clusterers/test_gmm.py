import numpy as np
import pytest
from sklearn import mixture

from framework import Points, derive_rng
from framework.plugins.clusterers.gmm import COVARIANCES, GaussianMixture
from framework.plugins.clusterers.lloyd import best_so_far
from framework.plugins.clusterers.mixture import fit_mixture


class FromLabels(mixture.GaussianMixture):
    def _initialize_parameters(self, X, random_state, **_):
        self._initialize(X, np.eye(self.n_components)[self.start])


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize(("d", "k"), [(1, 3), (5, 4), (20, 6), (20, 40)])
def test_the_same_start_reaches_scikit_learns_fit(covariance, d, k, blobs):
    values = blobs(600, d)
    theirs = FromLabels(k, covariance_type=covariance)
    [theirs.start] = best_so_far(Points(values).squared, k, 1, derive_rng(0))
    labels, likelihood = fit_mixture(values, theirs.start, covariance, 1e-6)
    np.testing.assert_array_equal(labels, theirs.fit_predict(values))
    assert likelihood == pytest.approx(theirs.score(values), abs=1e-5)


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_own_starts_are_as_likely_as_scikit_learns(covariance, blobs):
    values = blobs(500, 10)
    ours, theirs = [], []
    for seed in range(20):
        [start] = best_so_far(Points(values).squared, 14, 1, derive_rng(seed))
        ours.append(fit_mixture(values, start, covariance, 1e-6)[1])
        model = mixture.GaussianMixture(14, covariance_type=covariance, random_state=seed)
        theirs.append(model.fit(values).score(values))
    assert np.mean(ours) >= np.mean(theirs) - 0.01 * abs(np.mean(theirs))


def test_a_singular_covariance_is_reported(blobs):
    values = np.c_[blobs(40, 2), np.zeros(40)]
    found = list(GaussianMixture(regularization=0).sweep(Points(values), [3], 0))
    assert len(found) == 3
    assert all(p.labels is None and "singular" in p.note for p in found)
