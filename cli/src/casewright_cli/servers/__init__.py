"""Real PostgreSQL, Kafka and Jaeger servers as local processes, with no Docker."""
