"""The views as tables."""

from typing import ClassVar

import attrs
import pandas as pd

from framework import Register, Section, Study, Table, counted, hookimpl, some


@attrs.frozen(kw_only=True)
class FeatureTables:
    """Every view as a table, unscaled, with the reason for each missing value."""

    needs: ClassVar[tuple[str, ...]] = ("views",)

    def analyse(self, study: Study) -> Section:
        views = study.views.values()
        summary = pd.DataFrame(
            {
                "view": view.name,
                "problems": len(view.frame),
                "features": view.frame.shape[1],
                "missing": int(view.frame.isna().sum().sum()),
            }
            for view in views
        )
        widths = [f"{view.name} ({counted(view.frame.shape[1], 'feature')})" for view in views]
        tables = [
            Table(view.name, view.frame.reset_index(), f"The view {view.name}.", shown=False)
            for view in views
        ]
        return Section(
            title="Features",
            findings=[f"{counted(len(study.problems), 'problem')} described by {some(widths, 8)}."],
            notes=[note for view in views for note in view.notes],
            items=[Table("_summary", summary, "The views and their undefined values."), *tables],
        )


@hookimpl
def register_analyses(register: Register) -> None:
    register("features", FeatureTables)
