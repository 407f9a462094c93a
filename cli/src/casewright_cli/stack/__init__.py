"""The local stack: a home folder, and the services running on it."""
