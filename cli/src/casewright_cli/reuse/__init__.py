"""What lets a second `investigate` of an unchanged folder show the runs of the first."""
