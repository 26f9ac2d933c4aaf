"""The listener's pages, answers and audio."""
