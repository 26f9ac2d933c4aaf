"""Building a study in the browser: its test, its recordings, its settings and a rehearsal."""
