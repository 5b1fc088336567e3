"""Short repro scripts, which show a Python library's own calls. docs/scripts.md has an example."""
