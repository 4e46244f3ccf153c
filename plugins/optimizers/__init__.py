"""The built-in optimisers."""

from framework import Register, hookimpl

from .portfolios import DePortfolio, PsoPortfolio
from .random_search import RandomSearch


@hookimpl
def register_optimizers(register: Register) -> None:
    register("de_portfolio", DePortfolio)
    register("pso_portfolio", PsoPortfolio)
    register("random_search", RandomSearch)
