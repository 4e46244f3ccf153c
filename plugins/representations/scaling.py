"""Rescaling that is safe for any finite values."""

import numpy as np


def unit_range(values: np.ndarray) -> np.ndarray:
    """Each row mapped linearly onto [0, 1]; a constant row becomes 0."""
    low, high = values.min(axis=-1, keepdims=True), values.max(axis=-1, keepdims=True)
    # Halving is exact, and keeps the range of the largest floats from overflowing.
    factor = np.where(np.maximum(high, -low) > 1, 0.5, 1.0)
    span = high * factor - low * factor
    return (values * factor - low * factor) / np.where(span > 0, span, 1.0)


def binary_magnitude(values: np.ndarray) -> float:
    """A power of two near the largest value. Dividing by it is exact, so ties stay ties."""
    return float(np.ldexp(0.5, np.frexp(np.abs(values).max())[1]))
