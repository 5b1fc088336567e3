"""The project's own cases: JSON Lines, one file per topic."""
