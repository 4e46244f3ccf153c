"""Features from elsewhere: a file, and pflacco."""

from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

import framework
from framework import UsageError

BBOB = ("suite=bbob", "suite.dim=2", "suite.functions=[1,3]", "suite.instances=[1,2]")
with_pflacco = pytest.mark.skipif(not find_spec("pflacco"), reason="needs the extra pflacco")


def run(tmp_path, *overrides):
    return framework.run(
        "+experiment=features", *BBOB, "workers=1", f"out={tmp_path}/o", *overrides
    )


def test_exported_samples_come_back_as_a_view(tmp_path):
    import ioh

    tables = run(tmp_path, "analyses=[samples]").tables
    values = tables["samples/values"].merge(tables["samples/design"])
    own = values[values["problem"] == "f3_i2"]
    np.testing.assert_array_equal(own["y"], ioh.get_problem(3, 2, 2)(own[["x1", "x2"]].to_numpy()))
    mine = values.groupby("problem")["y"].agg(["min", "max"])[::-1].rename({"f1_i2": "f9_i9"})
    mine.to_csv(tmp_path / "mine.csv")
    chosen = ("representations=[file]", f"representations.file.path={tmp_path}/mine.csv")
    result = run(tmp_path, *chosen)
    view = result.tables["features/file"].set_index("problem")
    np.testing.assert_array_equal(view, mine.reindex(["f1_i1", "f1_i2", "f3_i1", "f3_i2"]))
    notes = " ".join(result.manifest["notes"])
    assert "1 row (f9_i9)" in notes and "1 problem (f1_i2)" in notes
    pd.DataFrame({"problem": ["a", "b"], "v": [1, 2]}).to_csv(tmp_path / "mine.csv")
    with pytest.raises(UsageError, match=r"none of its ids \(a and b\)"):
        run(tmp_path, *chosen)


@pytest.mark.skipif(bool(find_spec("pflacco")), reason="pflacco is installed")
def test_without_the_extra_the_install_command_is_given(tmp_path):
    with pytest.raises(UsageError, match=r"pip install .*\[pflacco\]"):
        run(tmp_path, "representations=[pflacco]")
    with pytest.raises(UsageError, match="pip install"):
        framework.features("pflacco", np.eye(3), [1, 2, 3])


@with_pflacco
def test_pflacco_gives_its_own_values_and_leaves_the_generator_alone():
    from pflacco.classical_ela_features import calculate_cm_angle

    X = framework.Design(size=90).points([-5, -5], [5, 5])
    y = np.sin(X).sum(axis=1)
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    with pytest.warns(framework.FeatureWarning, match="y is constant"):
        ours = framework.features(
            "pflacco", X, [y, y * 0], groups=["cm_angle", "ic"], options={"blocks": 3}
        )
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002
    theirs = calculate_cm_angle(pd.DataFrame(X), pd.Series(y), -5, 5, blocks=3)
    del theirs["cm_angle.costs_runtime"]
    assert ours.filter(like="cm_angle").iloc[0].to_dict() == theirs
    assert ours.iloc[1].isna().all()
    with pytest.warns(framework.FeatureWarning, match="2 to 12 dimensions"):
        framework.features("pflacco", X[:, :1], y, groups=["cm_grad"])


@with_pflacco
def test_pflaccos_extra_evaluations_are_counted(tmp_path):
    result = run(
        tmp_path,
        "representations=[pflacco]",
        "representations.pflacco.groups=[ela_conv]",
        "+representations.pflacco.options.ela_conv_nsample=20",
    )
    assert result.manifest["evaluations"] == 4 * (100 + 20)
    spheres = result.tables["features/pflacco"][:2]
    np.testing.assert_allclose(spheres["ela_conv.conv_prob"] + spheres["ela_conv.lin_prob"], 1)
