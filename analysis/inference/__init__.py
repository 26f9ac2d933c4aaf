"""From answers to tests: the model that a design calls for, its contrasts and their intervals."""
