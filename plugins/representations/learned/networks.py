"""Builds the networks, with seeded random weights or from a file."""

import functools
from collections.abc import Mapping
from typing import Any

import torch

from .deepela_network import DeepElaNetwork
from .doe2vec_network import Doe2VecNetwork
from .files import Weights
from .layers import Network
from .transoptas_network import TransOptASNetwork

NETWORKS: dict[str, type[Network]] = {
    "doe2vec": Doe2VecNetwork,
    "transoptas": TransOptASNetwork,
    "deepela": DeepElaNetwork,
}


def build(name: str, architecture: Mapping[str, Any], seed: int) -> Network:
    """The network as it is before training."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return NETWORKS[name](**architecture)


@functools.lru_cache(maxsize=8)
def load(weights: Weights, device: str, untrained: bool = False) -> Network:
    """The network of a file, ready to describe samples; if `untrained`, as its training began."""
    card = weights.card
    network = build(card["network"], card["architecture"], card["recipe"]["seed"])
    if not untrained:
        network.load_state_dict({name: torch.tensor(each) for name, each in weights.arrays.items()})
    return network.requires_grad_(False).eval().to(device)
