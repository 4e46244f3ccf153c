import numpy as np
import pytest
from scipy import linalg, sparse
from sklearn.cluster import SpectralClustering
from sklearn.metrics import rand_score

from framework import Points
from framework.plugins.clusterers import laplacian
from framework.plugins.clusterers.spectral import AFFINITIES, Spectral

pytestmark = pytest.mark.filterwarnings("ignore:Graph is not fully connected")


def without_loops(affinities):
    dense = affinities.toarray() if sparse.issparse(affinities) else affinities
    return dense - np.diag(dense.diagonal())


def normalised_cut(graph, labels):
    members = np.eye(labels.max() + 1)[labels]
    links = members.T @ graph @ members
    return (1 - links.diagonal() / links.sum(axis=1)).sum()


@pytest.mark.parametrize("affinity", AFFINITIES)
@pytest.mark.parametrize("k", [6, 30])
def test_cuts_are_as_good_as_scikit_learns(affinity, k, blobs):
    values = blobs(400, 8)
    ours, theirs = [], []
    for seed in range(4):
        model = SpectralClustering(k, affinity=affinity, random_state=seed).fit(values)
        graph = without_loops(model.affinity_matrix_)
        [found] = Spectral(affinity=[affinity]).sweep(Points(values), [k], seed)
        ours.append(normalised_cut(graph, found.labels))
        theirs.append(normalised_cut(graph, model.labels_))
    assert np.mean(ours) <= 1.01 * np.mean(theirs)
    # Every rbf cut is close to k, so compare what stays inside the clusters too.
    assert k - np.mean(ours) >= 0.99 * (k - np.mean(theirs))


@pytest.mark.parametrize("affinity", AFFINITIES)
@pytest.mark.parametrize(("n", "pieces"), [(90, 1), (90, 3), (1400, 1)])
def test_the_embedding_spans_the_laplacians_first_eigenvectors(
    affinity, n, pieces, blobs, monkeypatch
):
    solved, lanczos = [], laplacian._lanczos
    monkeypatch.setattr(laplacian, "_lanczos", lambda *a: solved.append(lanczos(*a)) or solved[-1])
    values = blobs(n, 6) + 100 * (np.arange(n) % pieces)[:, None]
    graph = without_loops(SpectralClustering(2, affinity=affinity).fit(values).affinity_matrix_)
    degrees = np.diag(graph.sum(axis=1))
    _, expected = linalg.eigh(degrees - graph, degrees, subset_by_index=(0, 19))
    found = laplacian.embed(Spectral()._graph(values, affinity), 20)
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-8)
    assert (solved[0] is not None) == (n > 1000)


@pytest.mark.parametrize("affinity", AFFINITIES)
def test_components_are_never_split_while_k_allows(affinity, blobs):
    piece = np.repeat(np.arange(5), [15, 20, 25, 30, 35])
    values = blobs(125, 3) + 100 * piece[:, None]
    few, exact = Spectral(affinity=[affinity]).sweep(Points(values), [3, 5], 0)
    assert rand_score(exact.labels, piece) == 1
    assert len(set(zip(piece, few.labels, strict=True))) == 5


def test_rows_with_next_to_no_affinity_do_not_hide_the_others(blobs):
    values = np.r_[blobs(60, 2), [[100, 0], [116, 0]]]
    [found] = Spectral(affinity=["rbf"]).sweep(Points(values), [6], 0)
    assert len(set(found.labels)) == 6
