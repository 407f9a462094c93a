"""Takes a mail apart: its headers, the sender's own words and its attachments."""
