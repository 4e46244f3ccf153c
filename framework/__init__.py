"""Landscape and behaviour analysis for black-box optimisation."""

from pathlib import Path

# In a checkout, `plugins` and `conf` lie beside this package instead of inside it.
if not (Path(__file__).parent / "conf").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

from .api import FeatureWarning, features, run
from .contracts import Analysis, Clusterer, Representation, Suite
from .data import Features, Partition, Problem, Samples
from .design import Design
from .devices import resolve_device
from .errors import UsageError, distinct, one_of, within
from .geometry import Points
from .hookspecs import Register, hookimpl
from .keys import fingerprint
from .partitions import Search
from .preparation import Preparation
from .registry import component
from .results import Result, load
from .sections import Figure, Section, Table, Widget
from .seeds import derive_rng, derive_seed
from .settings import Settings
from .study import Study
from .views import View
from .wording import counted, some

__all__ = [
    "Analysis",
    "Clusterer",
    "Design",
    "FeatureWarning",
    "Features",
    "Figure",
    "Partition",
    "Points",
    "Preparation",
    "Problem",
    "Register",
    "Representation",
    "Result",
    "Samples",
    "Search",
    "Section",
    "Settings",
    "Study",
    "Suite",
    "Table",
    "UsageError",
    "View",
    "Widget",
    "component",
    "counted",
    "derive_rng",
    "derive_seed",
    "distinct",
    "features",
    "fingerprint",
    "hookimpl",
    "load",
    "one_of",
    "resolve_device",
    "run",
    "some",
    "within",
]
