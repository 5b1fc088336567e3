"""Differential fuzzing for URL parsers."""
