"""The views as tables."""

from typing import ClassVar

import attrs

from framework import Register, Section, Study, Table, counted, hookimpl, some

MOST_SHOWN = 12


@attrs.frozen(kw_only=True)
class FeatureTables:
    """Every view as a table, unscaled, with the reason for each missing value."""

    needs: ClassVar[tuple[str, ...]] = ("views",)

    def analyse(self, study: Study) -> Section:
        views = study.views.values()
        widths = [f"{view.name} ({counted(view.frame.shape[1], 'feature')})" for view in views]
        tables = [
            Table(
                view.name,
                view.frame.reset_index(),
                f"The view {view.name}, with "
                f"{counted(int(view.frame.isna().sum().sum()), 'undefined value')}.",
                shown=len(view.frame) <= MOST_SHOWN,
            )
            for view in views
        ]
        return Section(
            title="Features",
            findings=[f"{counted(len(study.problems), 'problem')} described by {some(widths, 8)}."],
            notes=[note for view in views for note in view.notes],
            items=tables,
        )


@hookimpl
def register_analyses(register: Register) -> None:
    register("features", FeatureTables)
