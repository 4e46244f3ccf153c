"""A clusterer."""

import attrs

import framework


@attrs.frozen(kw_only=True)
class Farthest:
    """Farthest-first traversal: each new centre is the row farthest from those before it."""

    def sweep(self, points, ks, seed):
        # One traversal serves every k.
        centres = [framework.derive_rng(seed, "farthest").integers(len(points.values))]
        while len(centres) < max(ks):
            centres.append(points.squared[centres].min(axis=0).argmax())
        for k in ks:
            labels = points.squared[centres[:k]].argmin(axis=0)
            yield framework.Partition(params="", k=k, labels=labels)
