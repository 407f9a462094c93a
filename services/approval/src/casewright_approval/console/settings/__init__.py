"""The forms for a desk's settings. Each rewrites one of the files that the gateway keeps."""
