"""One analysis for each kind of answer."""
