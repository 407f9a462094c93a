"""Looking after a stack: dead letters, diagnosis, backups and keys."""
