"""A shop's support desk: where a ticket goes, and the reply that it gets."""
