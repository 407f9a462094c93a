"""All that imports the providers' SDKs. That takes seconds, so the catalog does it in a thread."""
