"""Finds adapters and runs them: in this process, over a pipe, in a pinned environment."""
