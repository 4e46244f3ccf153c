"""Each representation, alone in a run."""

from . import Case, numbers

FEATURES = "+experiment=features suite=bbob"

CASES = [
    Case(
        "ela",
        "problems in 7 dimensions",
        (24, 480, 4800),
        lambda size, _: f"{FEATURES} suite.dim=7 suite.instances={numbers(size // 24)}",
    ),
]
