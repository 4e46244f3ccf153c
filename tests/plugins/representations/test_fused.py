import numpy as np
import pandas as pd
import pytest

import framework
from framework import UsageError, View, component, fingerprint


def fuse(frames, scaling="minmax"):
    views = [View(name, frame, scaling) for name, frame in frames.items()]
    return View.combining("fused", component("representations", "fused"), views)


@pytest.fixture
def frames():
    rng, ids = np.random.default_rng(0), pd.Index([f"p{n}" for n in range(40)], name="problem")
    values = {"narrow": rng.random((40, 2)) * 1e200, "wide": rng.exponential(size=(40, 50))}
    values["wide"][rng.random((40, 50)) < 0.1] = np.nan
    return {name: pd.DataFrame(each, ids).add_prefix("x") for name, each in values.items()}


@pytest.mark.parametrize("scaling", ["minmax", "standard", "quantile", "none"])
def test_each_view_has_the_same_weight_after_scaling(frames, scaling):
    variances = fuse(frames, scaling).scaled.var(axis=0)
    assert (variances[:2].sum(), variances[2:].sum()) == pytest.approx((0.5, 0.5))


def test_a_fold_learns_nothing_from_its_other_rows(frames):
    training = np.arange(25)
    inside = fuse(frames).fitted_on(training)
    alone = fuse({name: frame.iloc[training] for name, frame in frames.items()})
    np.testing.assert_allclose(inside[training], alone.scaled)
    assert not np.allclose(fuse(frames).scaled[training], alone.scaled)
    changed = {name: frame.copy() for name, frame in frames.items()}
    changed["wide"].iloc[30:] *= 1000
    np.testing.assert_array_equal(fuse(changed).fitted_on(training)[:30], inside[:30])
    assert fingerprint(fuse(changed)) != fingerprint(fuse(frames)) == fingerprint(fuse(frames))


def test_other_analyses_take_it_like_any_view(frames, tmp_path):
    (tmp_path / "views").mkdir()
    for name, frame in frames.items():
        frame.to_csv(tmp_path / "views" / f"{name}.csv")

    def run(*overrides):
        source = ("suite=table", f"suite.path={tmp_path / 'views'}", "representations=[fused]")
        local = (f"out={tmp_path / 'out'}", "workers=1")
        return framework.run("+experiment=features", *source, *local, *overrides)

    table = run().tables["features/fused"].set_index("problem")
    np.testing.assert_allclose(table, fuse(frames).scaled, atol=1e-12)
    assert table.columns[0] == "narrow:x0"
    lonely = run("representations.fused.views=[wide]")
    assert "features/fused" not in lonely.tables
    assert any("fused is left out" in note for note in lonely.manifest["notes"])
    with pytest.raises(UsageError, match="cannot be made of 'ela'; choose from: narrow, wide"):
        run("representations.fused.views=[wide,ela]")
    with pytest.raises(UsageError, match="needs a representation"):
        framework.run("+experiment=features", "representations=[fused]")
