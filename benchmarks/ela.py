"""`ela` against pflacco and orivex. Each peer is timed where it is installed.

They cannot share an environment: pflacco needs numpy 1.24, and orivex at least 1.26.
"""

import warnings
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

import framework

from .timing import Ratio, cpu_seconds

CHUNK = 512
PFLACCO_SIZES = [(100, 2), (100, 10), (500, 10), (5000, 2), (5000, 10), (1000, 20), (500, 40)]
ORIVEX_SIZES = [(100, 2), (100, 5), (500, 10), (5000, 2), (5000, 10), (1000, 20), (1000, 40)]
# orivex's `quad_w_interact` is a smaller model than pflacco's: 860 terms, not 3,240, at d = 40.
# These sizes, where fitting it takes nearly all our time, are the least favourable.
ORIVEX_SIZES += [(2000, 30), (5000, 40)]
ORIVEX_GROUPS = ("ela_distr", "ela_meta", "nbc", "ic", "fitness_distance")


def affine_sample(n: int, d: int, count: int = 1, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """A design, and its values on `count` problems spread over the affine suite."""
    suite = framework.component("suites", "affine", dim=d)
    problems = suite.problems()
    chosen = np.random.default_rng(seed).choice(len(problems), count, replace=False)
    X = framework.Design(size=n, seed=seed).points(problems[0].lower, problems[0].upper)
    return X, suite.evaluate([problems[index] for index in chosen], X)


def run_ela(samples: list[tuple[np.ndarray, np.ndarray]], **options: Any) -> None:
    for X, Y in samples:
        framework.features("ela", X, Y, **options)


def run_pflacco(samples: list[tuple[np.ndarray, np.ndarray]]) -> None:
    from pflacco import classical_ela_features as pflacco

    for X, Y in samples:
        for y in Y:
            y = (y - y.min()) / np.ptp(y)
            pflacco.calculate_ela_distribution(X, y)
            pflacco.calculate_ela_meta(X, y)
            pflacco.calculate_ela_level(X, y)
            pflacco.calculate_dispersion(X, y)
            pflacco.calculate_nbc(X, y)
            pflacco.calculate_information_content(X, y, ic_nn_start=0)
            pflacco.calculate_pca(X, y)


def run_orivex(X: np.ndarray, y: np.ndarray) -> None:
    import orivex

    bound = np.full(X.shape[1], 5.0)
    sample = orivex.LandscapeSample(X, y, lower=-bound, upper=bound)
    orivex.compute(sample, [f"{group}.*" for group in ORIVEX_GROUPS])


def against_pflacco() -> list[Ratio]:
    run_pflacco([affine_sample(100, 2)])
    X, Y = affine_sample(500, 10, CHUNK)
    separate = [affine_sample(500, 10, seed=seed) for seed in range(10)]
    ratios = [
        Ratio(
            job="ela, a problem of the affine suite",
            peer="pflacco",
            ours=cpu_seconds(partial(run_ela, [(X, Y)]), 3) / CHUNK,
            theirs=cpu_seconds(partial(run_pflacco, [(X, Y[:10])])) / 10,
            target=600,
        ),
        Ratio(
            job="ela, 10 designs of 500 x 10",
            peer="pflacco",
            ours=cpu_seconds(partial(run_ela, separate), 3),
            theirs=cpu_seconds(partial(run_pflacco, separate)),
            target=50,
        ),
    ]
    for n, d in PFLACCO_SIZES:
        one = [affine_sample(n, d)]
        ratios.append(
            Ratio(
                job=f"ela, one sample of {n} x {d}",
                peer="pflacco",
                ours=cpu_seconds(partial(run_ela, one), 3),
                theirs=cpu_seconds(partial(run_pflacco, one), 3 if n * d <= 5000 else 1),
                target=20 if d <= 10 else 2,
            )
        )
    return ratios


def against_orivex() -> list[Ratio]:
    ratios = []
    for n, d in ORIVEX_SIZES:
        X, Y = affine_sample(n, d)
        repeats = 20 if n <= 500 else 2
        ratios.append(
            Ratio(
                job=f"ela, five groups, one sample of {n} x {d}",
                peer="orivex",
                ours=cpu_seconds(partial(run_ela, [(X, Y)], groups=ORIVEX_GROUPS), repeats),
                theirs=cpu_seconds(partial(run_orivex, X, Y[0]), repeats),
                target=2,
            )
        )
    return ratios


def measure() -> list[Ratio]:
    peers = {"pflacco": against_pflacco, "orivex": against_orivex}
    installed = [compare for peer, compare in peers.items() if find_spec(peer)]
    if not installed:
        raise SystemExit('ela needs a peer: pip install ".[pflacco]", or pip install orivex')
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        run_ela([affine_sample(100, 2)])
        return [ratio for compare in installed for ratio in compare()]
