"""Batched inference against a one-sample-at-a-time loop over the same weights, on a CPU."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

import framework
from framework.plugins.representations.learned import files, networks

from .timing import Ratio, cpu_seconds

PROBLEMS = {"doe2vec": 2048, "transoptas": 512, "deepela": 128}
MATRIX_SIZE = 1536


def _unit(values: np.ndarray) -> Tensor:
    return torch.tensor((values - values.min(0)) / np.ptp(values, axis=0), dtype=torch.float32)


def plain_doe2vec(network: Any, X: np.ndarray, y: np.ndarray) -> Tensor:
    return network.mean(network.encoder(_unit(y)[None]))[0]


def plain_transoptas(network: Any, X: np.ndarray, y: np.ndarray) -> Tensor:
    tokens = network.embed(_unit(np.column_stack([X, y])))
    q, k, v = network.qkv(tokens).view(1, len(y), 3, network.heads, -1).permute(2, 0, 3, 1, 4)
    attended = functional.scaled_dot_product_attention(q, k, v)[0].transpose(0, 1).flatten(1)
    tokens = network.attention_norm(tokens + network.merge(attended))
    tokens = tokens + network.contract(functional.gelu(network.expand(tokens)))
    return network.penultimate(network.output_norm(tokens).mean(dim=0))


def plain_deepela(network: Any, X: np.ndarray, y: np.ndarray) -> Tensor:
    table = _unit(np.column_stack([y, X])[np.lexsort(X.T[::-1])])
    table = ((table - table.mean(0)) / (table.var(0, correction=0) + 1e-5).sqrt()).clamp(-10, 10)
    x, k = table[:, 1:].double(), network.neighbours
    table = functional.pad(table, (0, network.embed.in_features // k - table.shape[1]))
    near = table[torch.cdist(x, x).topk(k, largest=False).indices]
    near[:, 1:] = (near[:, 1:] - near[:, :1]) / 2**0.5
    tokens = functional.glu(network.embed(near.mT.flatten(1)))[:: network.stride]
    for block in network.blocks:
        normed = block.attention_norm(tokens)
        attended, _ = nn.functional.multi_head_attention_forward(
            *(normed, normed, normed, normed.shape[1], block.heads, block.qkv.weight),
            *(None, None, None),
            add_zero_attn=True,
            dropout_p=0.0,
            out_proj_weight=block.merge.weight,
            out_proj_bias=None,
            need_weights=False,
        )
        tokens = tokens + attended
        tokens = tokens + block.contract(functional.glu(block.expand(block.feed_norm(tokens))))
    return functional.glu(network.output(network.output_norm(tokens))).mean(dim=0).tanh()


PLAIN: dict[str, Callable[[Any, np.ndarray, np.ndarray], Tensor]] = {
    "doe2vec": plain_doe2vec,
    "transoptas": plain_transoptas,
    "deepela": plain_deepela,
}
"""The networks layer by layer, as the papers describe them. The tests use these as oracles."""


def _deepela_operations(architecture: dict[str, int], points: int) -> int:
    """Those in the matrix products that we make for one problem; a multiply-add counts two."""
    tokens, width = points // architecture["stride"], architecture["width"]
    layer = 10 * width**2 + 2 * (tokens + 1) * width
    ends = 2 * width * (architecture["neighbours"] + architecture["features"])
    return 2 * tokens * (architecture["layers"] * layer + ends)


def _ratios(name: str, X: np.ndarray, Y: np.ndarray) -> list[Ratio]:
    reader = framework.component("representations", name).bind(X, framework.Design(), "cpu")
    weights = files.read(reader.weights, name)
    network, samples = networks.load(weights, "cpu"), framework.Samples(X, Y)
    job = f"{name}, {len(Y):,} problems"
    ours = cpu_seconds(lambda: reader.describe(samples), repeats=3)
    loop = cpu_seconds(lambda: [PLAIN[name](network, X, y) for y in Y], repeats=3)
    ratios = [Ratio(job=job, peer="eager torch, one by one", ours=ours, theirs=loop, target=2)]
    if name == "deepela" and ratios[0].speedup < ratios[0].target:
        # The larger sizes are nearly all matrix products, which no batching makes cheaper.
        matrix = torch.ones(MATRIX_SIZE, MATRIX_SIZE)
        rate = 2 * MATRIX_SIZE**3 / cpu_seconds(lambda: matrix @ matrix, repeats=10)
        least = len(Y) * _deepela_operations(weights.card["architecture"], len(X)) / rate
        peer = "its matrix products at the machine's full rate"
        ratios.append(Ratio(job=job, peer=peer, ours=ours, theirs=least, target=0.7))
    return ratios


def measure() -> list[Ratio]:
    suite = framework.component("suites", "random", count=max(PROBLEMS.values()), seed=1)
    problems = suite.problems()
    X = framework.Design().points(problems[0].lower, problems[0].upper)
    Y = suite.evaluate(problems, X)
    return [ratio for name, count in PROBLEMS.items() for ratio in _ratios(name, X, Y[:count])]
