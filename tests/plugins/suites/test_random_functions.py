import collections
import math
import random

import numpy as np
import pytest

import framework
from framework.plugins.suites import expressions

X = ("x",)
TWO, THREE = ("constant", 2.0), ("constant", 3.0)


def suite(**options):
    return framework.component("suites", "random", **options)


def points(dim):
    return framework.Design().points((-5,) * dim, (5,) * dim)


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (("mean", ("multiply", ("add", X, TWO), THREE)), (9 + 0 + 18) / 3),
        (("mean", ("subtract", X, ("first",))), (0 - 3 + 3) / 3),
        (("sum", ("multiply", ("index",), ("next",))), -2 + 2 * 4 + 0),
        (("max", ("cumsum", ("negative", X))), 1),
        (("product", ("root", X)), math.sqrt(8)),
        (("sum", ("mixed", np.array([[0, 1, 1], [0, 0, 1], [0, 0, 0]]))), 0 + 1 - 1),
        (("sum", ("first",)), 1),
        (("mean", ("cos", ("divide", X, ("constant", 4.0)))), (0 - 1 + 1) / 3),
        (("sum", ("sin", ("reciprocal", X))), 0 + 0 + 1),
        (("sum", ("log", ("tenfold", X))), math.log(8000)),
        (("sum", ("round", ("exp", ("abs", X)))), 3 + 7 + 55),
    ],
)
def test_values_worked_by_hand(tree, expected):
    x = np.array([[1.0], [-2.0], [4.0]])
    assert expressions.evaluate(tree, x) == pytest.approx([expected], abs=1e-12)


@pytest.mark.parametrize(
    ("tree", "cleaned"),
    [
        (("square", ("root", X)), X),
        (("exp", ("log", ("abs", X))), X),
        (("abs", ("log", X)), ("log", X)),
        (("add", ("multiply", TWO, THREE), X), ("add", THREE, X)),
        (("subtract", ("add", X, TWO), THREE), ("add", X, TWO)),
        (("multiply", ("add", X, TWO), THREE), ("multiply", ("add", X, TWO), THREE)),
        (("square", ("square", X)), ("square", ("square", X))),
    ],
)
def test_cleaning(tree, cleaned):
    assert expressions.clean(tree) == cleaned


def test_operators_are_drawn_with_the_published_weights():
    rng = random.Random(0)
    drawn = collections.Counter(expressions._grow(X, rng, 2)[0] for _ in range(9100))
    for name, weight in {"add": 15, "divide": 10, "square": 5, "sin": 3, "max": 1}.items():
        assert drawn[name] == pytest.approx(100 * weight, abs=4 * math.sqrt(100 * weight))


@pytest.mark.parametrize("dim", [1, 2, 10])
def test_every_function_meets_the_limits_on_the_default_design(dim):
    functions = suite(dim=dim, count=200)
    Y = functions.evaluate(functions.problems(), points(dim))
    assert ((abs(Y) >= 1e-8) & (abs(Y) <= 1e8)).all()
    assert (Y.var(axis=1) >= 1).all()
    assert len(np.unique(Y, axis=0)) > 170


def test_a_function_depends_on_its_seed_and_number_alone():
    few, many, other = suite(count=5), suite(count=50), suite(count=5, seed=1)
    Y = many.evaluate(many.problems()[::-1], points(10))[::-1]
    np.testing.assert_allclose(few.evaluate(few.problems(), points(10)[:7]), Y[:5, :7], rtol=1e-9)
    assert not np.isclose(other.evaluate(other.problems(), points(10)), Y[:5]).all(axis=1).any()


def test_functions_stay_those_that_the_shipped_weights_saw():
    functions = suite(count=3)
    values = functions.evaluate(functions.problems(), np.arange(-4.5, 5)[None] / 1.3)[:, 0]
    assert values == pytest.approx([-11.2769142, 87.6342395, 2.51497308])


def test_poles_are_failed_evaluations():
    functions = suite(dim=2, count=300)
    Y = functions.evaluate(functions.problems(), np.zeros((1, 2)))
    assert np.isnan(Y).any()
    assert not np.isinf(Y).any()
