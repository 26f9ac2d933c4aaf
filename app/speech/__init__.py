"""Making and measuring speech for a study: prompts, clones, accents, embeddings and scores."""
