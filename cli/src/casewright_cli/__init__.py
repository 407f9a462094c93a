"""The commands and the local stack: the only place that wires services and packs together."""

import sys

if sys.platform == "win32":
    sys.exit("casewright does not run on Windows itself. Run it in WSL 2, or with Docker Compose.")
