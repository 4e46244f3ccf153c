"""Landscape and behaviour analysis for black-box optimisation."""

from pathlib import Path

# In a checkout, `plugins` and `conf` lie beside this package instead of inside it.
if not (Path(__file__).parent / "conf").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

from .contracts import Analysis, Clusterer, Representation, Suite
from .data import Features, Partition, Problem, Samples
from .design import Design
from .devices import resolve_device
from .errors import UsageError, distinct, one_of, within
from .geometry import Points
from .hookspecs import Register, hookimpl
from .sections import Figure, Section, Table, Widget
from .seeds import derive_rng, derive_seed
