"""The CI gate: what has moved since a baseline was accepted."""
