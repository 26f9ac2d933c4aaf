"""One listener's run: which steps they get, and what their answers say about them."""
