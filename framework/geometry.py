"""A scaled view with the distances that clusterers and the silhouette share."""

import attrs
import numpy as np


@attrs.frozen(eq=False, slots=False)
class Points:
    """The finite float64 rows of a scaled view."""

    values: np.ndarray
