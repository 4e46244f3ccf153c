"""Draws figures as PNG and PDF, in the run's workers where there are enough of them."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..engine import Engine

STYLE: dict[Any, Any] = {
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "savefig.dpi": 200,
    # Publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
}
WORTH_NEW_WORKERS = 6
"""Fewer figures are drawn sooner than a worker starts."""


def _files(figure: Figure, style: dict[Any, Any]) -> dict[str, bytes]:
    import matplotlib

    png, pdf = io.BytesIO(), io.BytesIO()
    with matplotlib.rc_context(style):
        figure.savefig(png, format="png")
        # The layout has been solved for the PNG, and solving it is half the cost of drawing.
        figure.set_layout_engine("none")
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {"png": png.getvalue(), "pdf": pdf.getvalue()}


def draw(figures: Sequence[Figure], engine: Engine | None) -> list[dict[str, bytes]]:
    """Each figure's files, by their endings."""
    if not figures:
        return []
    import matplotlib

    # Asking for the backend would choose and load one.
    style = {name: matplotlib.rcParams[name] for name in matplotlib.rcParams if name != "backend"}
    if engine and (engine.processes > 1 or len(figures) >= WORTH_NEW_WORKERS):
        return engine.perform("figures", _files, [(figure, style) for figure in figures])
    return [_files(figure, style) for figure in figures]
