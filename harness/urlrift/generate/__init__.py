"""Makes cases. Knows nothing of parsers or findings."""
