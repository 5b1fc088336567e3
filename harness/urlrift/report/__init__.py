"""One module per format. Reads a run folder, never a parser."""
