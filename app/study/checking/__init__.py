"""Whether a study can run, and whether it is ready for recruiting."""
