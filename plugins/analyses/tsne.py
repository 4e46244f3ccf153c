"""The job that makes one t-SNE map."""

import numpy as np


def tsne_job(values: np.ndarray, dims: int, perplexity: float, seed: int) -> dict[str, np.ndarray]:
    from sklearn.manifold import TSNE

    rows, columns = values.shape
    tsne = TSNE(
        dims,
        # A point needs three times the perplexity in neighbours.
        perplexity=min(perplexity, max((rows - 1) / 3, 1)),
        init="pca" if min(rows - 1, columns) >= dims else "random",
        random_state=seed % 2**32,
    )
    # scikit-learn works in float32, which an unscaled view can overflow.
    return {"map": tsne.fit_transform(values / np.abs(values).max())}
