"""`ela` against pflacco: its stored values, and the library itself where it is installed."""

import numpy as np
import pandas as pd
import pytest

from framework import Samples
from framework.plugins.representations.ela import Ela


def reference(shared_data, sample):
    folder = shared_data / "ela_reference"
    (path,) = folder.glob(f"s{sample:02}_*.csv")
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    expected = pd.read_csv(folder / "expected.csv")
    expected = expected[expected["sample"] == path.stem].set_index("feature")["value"]
    return table[:, :-1], table[:, -1], expected


def assert_close(found, expected):
    assert len(expected) > 0
    pd.testing.assert_series_equal(
        found[expected.index], expected, rtol=1e-6, atol=1e-9, check_names=False
    )


@pytest.mark.parametrize("sample", range(1, 15))
def test_stored_values(shared_data, describe, sample):
    X, y, expected = reference(shared_data, sample)
    assert_close(describe(X, y, scale_y=False)[0], expected)


def test_scaling_y_gives_the_values_of_the_scaled_sample(shared_data, describe):
    X, y, _ = reference(shared_data, 4)
    assert_close(describe(X, y)[0], reference(shared_data, 5)[2])


def test_a_batch_gives_the_55_default_features_in_order(shared_data):
    designs, values, expected = zip(*(reference(shared_data, s) for s in range(1, 7)), strict=True)
    features = Ela(scale_y=False).describe(Samples(designs[0], np.array(values)))
    assert list(features.names) == list(expected[0].index[:55])
    for row, wanted in zip(features.values, expected, strict=True):
        assert_close(pd.Series(row, features.names), wanted[:55])


def pflacco_values(X, y, groups, start=0):
    classical = pytest.importorskip("pflacco.classical_ela_features")
    misc = pytest.importorskip("pflacco.misc_features")
    calls = {
        "ela_distr": lambda: classical.calculate_ela_distribution(X, y),
        "ela_meta": lambda: classical.calculate_ela_meta(X, y),
        "ela_level": lambda: classical.calculate_ela_level(X, y),
        "disp": lambda: classical.calculate_dispersion(X, y),
        "nbc": lambda: classical.calculate_nbc(X, y, dist_tie_breaker="first"),
        "ic": lambda: classical.calculate_information_content(X, y, ic_nn_start=start),
        "pca": lambda: classical.calculate_pca(X, y),
        "fitness_distance": lambda: misc.calculate_fitness_distance_correlation(X, y),
    }
    values = {name: value for group in groups or calls for name, value in calls[group]().items()}
    values = pd.Series(values, dtype=float).replace([np.inf, -np.inf], np.nan)
    return values[~values.index.str.endswith("costs_runtime")]


@pytest.mark.filterwarnings("ignore")
class TestLive:
    @pytest.mark.parametrize(("n", "d", "start"), [(101, 2, 0), (237, 4, 17), (400, 7, 399)])
    def test_every_group(self, describe, landscape, n, d, start):
        X, y = landscape(n, d, seed=n)
        expected = pflacco_values(X, y, None, start)
        assert_close(describe(X, y, scale_y=False, tour_start=start)[0], expected)

    def test_a_large_model(self, describe, landscape):
        X, y = landscape(450, 13)
        assert_close(describe(X, y, scale_y=False)[0], pflacco_values(X, y, ["ela_meta"]))

    def test_tied_values(self, describe, landscape):
        X, y = landscape(300, 2)
        y = np.floor(np.maximum(y, np.quantile(y, 0.05)) / 5)
        expected = pflacco_values(X, y, ["ela_distr", "ela_level", "disp", "nbc", "ic"])
        assert_close(describe(X, y, scale_y=False)[0], expected)

    def test_repeated_points(self, describe, landscape):
        X, y = landscape()
        X, y = np.vstack([X, X[:20]]), np.append(y, y[:20])
        expected = pflacco_values(X, y, ["ela_meta", "ela_level", "disp", "nbc", "ic"])
        assert_close(describe(X, y, scale_y=False)[0], expected.drop("nbc.nb_fitness.cor"))

    def test_too_few_good_points_for_qda(self, describe, landscape):
        X, y = landscape(120, 12)
        found, reasons = describe(X, y, groups=["ela_level"])
        assert_close(found, pflacco_values(X, y, ["ela_level"]))
        assert reasons == ["QDA has too few points below the 10 % level, and predicts none"]

    def test_constant_column(self, describe, landscape):
        X, y = landscape()
        X[:, 1] = 0
        found = describe(X, y, scale_y=False)[0]
        expected = pflacco_values(X, y, ["ela_meta", "ela_level"])
        assert_close(found, expected.filter(regex="adj_r2|intercept|coef.m..$|mmce_lda"))

    def test_peaks_of_heavy_tails(self, describe):
        rng = np.random.default_rng(0)
        X = rng.random((300, 1))
        for power in np.linspace(0.1, 8, 40):
            y = np.exp(power * rng.normal(size=300))
            y[0] *= 10 ** rng.integers(4)
            found = describe(X, y, scale_y=False, groups=["ela_distr"])[0]
            assert_close(found, pflacco_values(X, y, ["ela_distr"]))
