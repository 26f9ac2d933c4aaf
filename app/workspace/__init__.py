"""The study folder: starting it, its recordings, its checks and its backups."""
