"""`urlrift init`: reads a repository as text, and runs none of it."""
