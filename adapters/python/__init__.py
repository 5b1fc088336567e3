"""Adapters for Python libraries."""
