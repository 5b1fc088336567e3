"""The loop, and the worker processes that it feeds."""
