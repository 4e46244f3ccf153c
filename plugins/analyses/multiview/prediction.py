"""How well one view predicts another on held-out groups. Cached fits depend on this module."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from framework import Problem, Study, View, derive_seed

from .similarity import centred

FOLDS = 5
LANDMARKS = 300
PENALTIES = 10.0 ** np.arange(-8, 2)
"""For each training problem, as the inputs' variances add up to 1."""
OTHERS = "all other views"


def plain_views(views: Mapping[str, View]) -> list[str]:
    """Those that are not made of others."""
    return [name for name, view in views.items() if not view.sources]


def group_folds(problems: Sequence[Problem], seed: int) -> np.ndarray:
    """Each problem's fold. Blends of the same functions share one, in whichever order."""
    groups = [" ".join(sorted(each.parents)) or each.group for each in problems]
    if len(set(groups)) < 2:
        groups = [each.id for each in problems]
    order = sorted(set(groups), key=lambda group: derive_seed(seed, "groups", group))
    fold = {group: place % FOLDS for place, group in enumerate(order)}
    return np.array([fold[group] for group in groups])


def _ridge(X: np.ndarray, Y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Each column of Y takes the penalty with the least generalised cross-validation error.

    Unlike scikit-learn's `RidgeCV`, it does not pass over all rows for each penalty.
    """
    centre, mean, n = X.mean(axis=0), Y.mean(axis=0), len(X)
    X, Y = X - centre, Y - mean
    spectrum, axes = np.linalg.eigh(X.T @ X)
    spectrum, moments = np.maximum(spectrum, 0), axes.T @ (X.T @ Y)
    inverse = 1 / (spectrum + n * PENALTIES[:, None])
    residuals = (Y**2).sum(axis=0) - (inverse * (2 - spectrum * inverse)) @ moments**2
    # Counting each degree of freedom 1.4 times keeps a wide view from interpolating.
    freedom = n - 1 - 1.4 * inverse @ spectrum
    errors = np.maximum(residuals, 0) / np.maximum(freedom, 1e-9)[:, None] ** 2
    errors[:-1][freedom[:-1] <= 0] = np.inf
    return (new - centre) @ (axes @ (inverse[errors.argmin(axis=0)].T * moments)) + mean


def errors_job(X: np.ndarray, Y: np.ndarray, folds: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """Each column's held-out squared error: of the training mean, of a linear model, and of one
    that also has Gaussian bumps on some training problems.
    """
    from sklearn.metrics.pairwise import rbf_kernel

    errors = {name: np.zeros(Y.shape[1]) for name in ("mean", "linear", "curved")}
    rng, bounds = np.random.default_rng(seed), (Y.min(axis=0), Y.max(axis=0))
    for fold in np.unique(folds):
        test = folds == fold
        landmarks = rng.permutation(X[~test])[: min(LANDMARKS, (~test).sum() // 4 + 1)]
        bumps = rbf_kernel(X, landmarks, gamma=0.5) / np.sqrt(len(landmarks))
        errors["mean"] += ((Y[test] - Y[~test].mean(axis=0)) ** 2).sum(axis=0)
        for name, inputs in (("linear", X), ("curved", np.hstack([X, bumps]))):
            predicted = np.clip(_ridge(inputs[~test], Y[~test], inputs[test]), *bounds)
            errors[name] += ((Y[test] - predicted) ** 2).sum(axis=0)
    return errors


def predict(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """R² for each source and target view, and for each feature of the target."""
    views, seed = study.views, study.settings.seed
    values = {name: centred(view.scaled) for name, view in views.items()}
    plain = plain_views(views)
    tasks = [(name, [name], [other for other in views if other != name]) for name in views]
    if len(plain) > 2:
        tasks += [(OTHERS, [other for other in plain if other != name], [name]) for name in plain]
    tasks = [task for task in tasks if task[2]]
    folds = group_folds(study.problems, seed)

    def joined(names: Sequence[str]) -> np.ndarray:
        return np.hstack([values[name] for name in names]) / np.sqrt(len(names))

    jobs = [(joined(inputs), joined(targets), folds, seed) for _, inputs, targets in tasks]
    results = study.compute("views from views", errors_job, jobs)
    rows = [
        (source, *label, *numbers)
        for (source, _, targets), errors in zip(tasks, results, strict=True)
        for label, *numbers in zip(
            [(name, each) for name in targets for each in views[name].preparation.medians.index],
            *(errors[model] for model in ("mean", "linear", "curved")),
            strict=True,
        )
    ]
    table = pd.DataFrame(rows, columns=["source", "target", "feature", "mean", "linear", "curved"])

    def scores(keys: list[str]) -> pd.DataFrame:
        sums = table.groupby(keys, sort=False)[["mean", "linear", "curved"]].sum()
        explained = 1 - sums[["curved", "linear"]].div(sums["mean"], axis="index")
        return explained.set_axis(["r2", "r2_linear"], axis="columns").reset_index()

    return scores(["source", "target"]), scores(["source", "target", "feature"])
