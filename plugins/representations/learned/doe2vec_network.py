"""The variational autoencoder of van Stein, Long, Frenzel, Krause, Gitterle and Bäck, "DoE2Vec:
Deep-learning based features for exploratory landscape analysis"."""

import numpy as np
import torch
from torch import Tensor, nn

from .layers import Network


class Doe2VecNetwork(Network):
    def __init__(self, *, dim: int, points: int, features: int) -> None:
        super().__init__()
        half, quarter = max(points // 2, 1), max(points // 4, 1)
        self.encoder = nn.Sequential(
            nn.Linear(points, half), nn.ReLU(), nn.Linear(half, quarter), nn.ReLU()
        )
        self.mean = nn.Linear(quarter, features)
        self.log_variance = nn.Linear(quarter, features)
        self.decoder = nn.Sequential(
            nn.Linear(features, quarter),
            nn.ReLU(),
            nn.Linear(quarter, half),
            nn.ReLU(),
            nn.Linear(half, points),
            nn.Sigmoid(),
        )
        self.design = nn.Parameter(torch.zeros(points, dim), requires_grad=False)

    def forward(self, y: Tensor) -> Tensor:
        return self.mean(self.encoder(y))

    def describe(self, X: np.ndarray, Y: np.ndarray) -> Tensor:
        return self.in_batches(self, Y, tokens=len(X) // 100 + 1)
