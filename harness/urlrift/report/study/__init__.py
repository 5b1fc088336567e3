"""Output for a paper: tables to load, a figure and the atlas. docs/study.md has the methods."""
