"""The Jaya algorithm of Rao as a plain function, for the optimizer `python`."""

import numpy as np


def jaya(objective, start, lower, upper, generations, rng):
    X = start
    y = np.array([objective(x) for x in X])
    for _ in range(generations):
        best, worst = X[y.argmin()].copy(), X[y.argmax()].copy()
        for i, x in enumerate(X):
            toward, away = rng.random((2, len(x)))
            trial = np.clip(x + toward * (best - abs(x)) - away * (worst - abs(x)), lower, upper)
            if (value := objective(trial)) < y[i]:
                X[i], y[i] = trial, value
