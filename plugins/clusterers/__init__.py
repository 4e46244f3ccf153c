"""The built-in clusterers."""

from framework import Register, hookimpl

from .gmm import GaussianMixture
from .hierarchical import Agglomerative, Birch
from .kmeans import KMeans
from .scikit import ScikitLearn
from .spectral import Spectral


@hookimpl
def register_clusterers(register: Register) -> None:
    register("agglomerative", Agglomerative)
    register("birch", Birch)
    register("gmm", GaussianMixture)
    register("kmeans", KMeans)
    register("sklearn", ScikitLearn)
    register("spectral", Spectral)
