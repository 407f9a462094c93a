"""What the services' HTTP interfaces share."""
