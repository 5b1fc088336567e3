"""Reads a proxy's configuration as data, and writes a copy that reaches only urlrift's servers."""
