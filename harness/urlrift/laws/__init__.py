"""`urlrift test`: one subject against the laws of its shape and against the standards."""
