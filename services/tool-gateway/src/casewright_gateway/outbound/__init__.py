"""What all calls to users' systems share: the HTTP client, URLs, credentials and failures."""
