"""Random streams that depend on the identity of the work, never on its order or batch."""

import hashlib

import numpy as np


def derive_seed(seed: int, *identity: object) -> int:
    """A 64-bit seed from the master seed and names such as a problem id and a run number."""
    text = "\0".join(map(str, (seed, *identity)))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little")


def derive_rng(seed: int, *identity: object) -> np.random.Generator:
    """A generator seeded by `derive_seed`."""
    return np.random.default_rng(derive_seed(seed, *identity))
