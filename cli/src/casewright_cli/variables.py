"""Environment variables that several commands read by name."""

ADMIN_URL = "CASEWRIGHT_ADMIN_DATABASE_URL"
