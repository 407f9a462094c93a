"""The Kafka transport, and the set-up of its topics and ACLs."""
