"""One module for each command or group. Each imports what is slow only when it runs."""
