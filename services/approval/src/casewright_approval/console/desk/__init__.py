"""The desk's pages: import, cases, runs, what needs a person, and the overview."""
