"""The hooks. Each component has a module of its own, so editing one leaves the others cached."""

import framework

from .climber import Climber
from .difficulty import Difficulty
from .farthest import Farthest
from .quantiles import Quantiles
from .waves import Waves


@framework.hookimpl
def register_suites(register):
    register("waves", Waves)


@framework.hookimpl
def register_representations(register):
    register("quantiles", Quantiles)


@framework.hookimpl
def register_clusterers(register):
    register("farthest", Farthest)


@framework.hookimpl
def register_optimizers(register):
    register("climber", Climber)


@framework.hookimpl
def register_analyses(register):
    register("difficulty", Difficulty)


@framework.hookimpl
def register_configs(register):
    register("landscape_extras.conf")
