"""Conformance checks for plugins' tests: one for each kind, which takes a configured component.

A check returns nothing, or raises `ConformanceError` with what is wrong and how to mend it.
"""

from .analyses import check_analysis
from .clusterers import check_clusterer
from .common import ConformanceError, check_options
from .optimizers import check_optimizer
from .representations import check_representation
from .suites import check_suite

__all__ = [
    "ConformanceError",
    "check_analysis",
    "check_clusterer",
    "check_optimizer",
    "check_options",
    "check_representation",
    "check_suite",
]
