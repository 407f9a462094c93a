"""Takes mail in, finds its case, and keeps what a person must look at."""
