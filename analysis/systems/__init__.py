"""Systems compared with each other: their ranking, their distance from real speech, and all measures."""
