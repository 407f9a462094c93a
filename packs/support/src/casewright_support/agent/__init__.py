"""What a model is told about a ticket, and what it may state."""
