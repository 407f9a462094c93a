"""Keeps the bytes of files in an S3-compatible bucket, if the settings name one."""
