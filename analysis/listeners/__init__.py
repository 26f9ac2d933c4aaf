"""Who took part, how far they agree, and what other exclusion rules would change."""
