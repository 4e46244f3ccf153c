"""An analysis."""

from typing import ClassVar

import attrs
import numpy as np
import pandas as pd

import framework


@attrs.frozen(kw_only=True)
class Difficulty:
    """Each optimiser's median precision within each cluster of each view."""

    needs: ClassVar[tuple[str, ...]] = ("partitions", "performance")

    def analyse(self, study):
        performance = study.performance
        typical = pd.DataFrame(
            np.nanmedian(performance.precision, axis=2), columns=performance.optimizers
        )
        medians = pd.concat(
            {
                view: typical.groupby(each.labels).median()
                for view, each in study.partitions.items()
            },
            names=["view", "cluster"],
        )
        view, cluster = medians.min(axis=1).idxmax()
        table = framework.Table(
            "clusters", medians.reset_index(), "Median precision; lower is better.", headline=True
        )
        return framework.Section(
            title="Difficulty",
            findings=[f"Cluster {cluster} of {view} is the hardest, even for its best optimiser."],
            items=[table],
        )
