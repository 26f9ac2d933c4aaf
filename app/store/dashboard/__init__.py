"""What experimenters see and do: accounts, counts, recruitment, payments and the audit log."""
