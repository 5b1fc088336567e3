"""One small file per parser, by language. None imports the engine."""
