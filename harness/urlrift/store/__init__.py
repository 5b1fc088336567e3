"""Files in and out: corpus readers, masking, the run folder."""
