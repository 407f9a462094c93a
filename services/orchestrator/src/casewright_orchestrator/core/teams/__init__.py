"""The one primitive of teams, `delegate`: child agents inside their root's run."""
