"""Outgoing mail: how it is composed, and delivered by SMTP or to a folder."""
