"""What an analysis returns. All text here is plain: the report escapes it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas as pd


@attrs.frozen(eq=False)
class Table:
    """Saved as `<analysis>/<name>.csv` without its index, and as LaTeX if it is short.

    The page shows the first rows, or only a link if not `shown`. The terminal prints the tables
    marked `headline`.
    """

    name: str
    frame: pd.DataFrame
    caption: str
    headline: bool = attrs.field(default=False, kw_only=True)
    shown: bool = attrs.field(default=True, kw_only=True)


@attrs.frozen(eq=False)
class Figure:
    """A matplotlib figure, saved as `<analysis>/<name>.png` and `.pdf`."""

    name: str
    figure: matplotlib.figure.Figure
    caption: str


@attrs.frozen
class Widget:
    """Self-contained markup that goes into the page as it is; its maker escapes users' text."""

    html: str
    caption: str


@attrs.frozen(kw_only=True, eq=False)
class Section:
    """`findings` lead the report; `notes` say how the section was made and how to read it."""

    title: str
    findings: Sequence[str] = ()
    notes: Sequence[str] = ()
    items: Sequence[Table | Figure | Widget] = ()
