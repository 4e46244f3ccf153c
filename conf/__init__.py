"""Hydra configuration: defaults, presets and experiments."""
