"""Checks a home's files, and the disk under a folder."""

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from casewright_cli.operating.findings import Diagnosis
from casewright_cli.stack.home import KEY_SETTINGS, Home
from casewright_runtime.signing import KeyRing

FREE_BYTES_MIN = 500 * 1024 * 1024


def files(home: Home) -> list[Diagnosis]:
    data, again = home.path / "postgres", "Restore the home from a backup."
    if not home.used:
        if data.exists():
            return [Diagnosis("home", "failed", f"{home.path} has lost its secrets.json.", again)]
        return [Diagnosis("home", "ok", f"{home.path} holds nothing yet.")]
    try:
        secrets: Mapping[str, str] = json.loads((home.path / "secrets.json").read_bytes())
        for name in KEY_SETTINGS:
            KeyRing.parse(secrets[name])
        secrets["seed"].encode()
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        detail = f"{home.path / 'secrets.json'} is damaged or unreadable."
        return [Diagnosis("home", "failed", detail, again)]
    if os.access(data / "cluster/data", os.F_OK):
        for part in ("password", "cluster/data/PG_VERSION"):
            if not os.access(data / part, os.F_OK):
                return [Diagnosis("home", "failed", f"{data / part} is missing.", again)]
    return [Diagnosis("home", "ok", f"{home.path} has its secrets.")]


def disk(folder: Path) -> list[Diagnosis]:
    there = next(each for each in (folder, *folder.parents) if os.access(each, os.F_OK))
    if not (there.is_dir() and os.access(there, os.W_OK)):
        fix = "Mend its permissions, or choose another folder."
        return [Diagnosis("disk", "failed", f"{there} is not a folder that can be written.", fix)]
    free = shutil.disk_usage(there).free
    detail = f"{free / 1024**3:.1f} GiB are free at {there}."
    if free < FREE_BYTES_MIN:
        return [Diagnosis("disk", "failed", detail, "Free some space.")]
    return [Diagnosis("disk", "ok", detail)]
