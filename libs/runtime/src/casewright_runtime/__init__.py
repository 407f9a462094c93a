"""What every service stands on: bus, outbox, inbox, signing, API keys, tracing and HTTP."""
