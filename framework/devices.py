"""Where torch computes."""

from .errors import UsageError


def resolve_device(device: str) -> str:
    """Turn `auto`, `cpu` or `cuda` into `cpu` or `cuda`. This imports torch."""
    import torch

    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda" and not torch.cuda.is_available():
        raise UsageError("device=cuda, but torch finds no CUDA device; use device=cpu")
    return device
