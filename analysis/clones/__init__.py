"""The papers' own analyses: gain, divergence, ratings against embeddings, scores and the accent sweep."""
