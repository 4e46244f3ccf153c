"""Landscape and behaviour analysis for black-box optimisation."""

from pathlib import Path

# In a checkout, `plugins` and `conf` lie beside this package instead of inside it.
if not (Path(__file__).parent / "conf").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

from .api import FeatureWarning, features, run
from .blame import located
from .cells import read_text, table_files
from .contracts import Analysis, Clusterer, Representation, Source, Suite
from .converters import absolute_target, column_names, expanded, optional_tuple
from .data import Features, Partition, Problem, Samples
from .design import Design
from .devices import resolve_device
from .errors import UsageError, distinct, one_of, within
from .feature_tables import feature_frame, row_ids
from .geometry import Points
from .hookspecs import Register, hookimpl
from .keys import fingerprint
from .objects import object_digest
from .partitions import Search
from .preparation import Preparation
from .probing import Objective
from .reading import read_table
from .registry import component, register
from .results import Result, load
from .sections import Figure, Section, Table, Widget
from .seeds import derive_rng, derive_seed
from .settings import Settings
from .sheet import Sheet
from .study import Study
from .supply import NO_GROUP, Supply
from .targets import Target
from .views import View
from .wording import counted, first_line, some

__all__ = [
    "NO_GROUP",
    "Analysis",
    "Clusterer",
    "Design",
    "FeatureWarning",
    "Features",
    "Figure",
    "Objective",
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
    "Sheet",
    "Source",
    "Study",
    "Suite",
    "Supply",
    "Table",
    "Target",
    "UsageError",
    "View",
    "Widget",
    "absolute_target",
    "column_names",
    "component",
    "counted",
    "derive_rng",
    "derive_seed",
    "distinct",
    "expanded",
    "feature_frame",
    "features",
    "fingerprint",
    "first_line",
    "hookimpl",
    "load",
    "located",
    "object_digest",
    "one_of",
    "optional_tuple",
    "read_table",
    "read_text",
    "register",
    "resolve_device",
    "row_ids",
    "run",
    "some",
    "table_files",
    "within",
]
