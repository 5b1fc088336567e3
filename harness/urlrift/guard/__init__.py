"""`urlrift guard`: a URL check that is tailored to its consumers, proven, and written out."""
