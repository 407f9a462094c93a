"""Digests of all that a folder's results depend on, outside the home's database."""

import os
import sys
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

from casewright_cli.desks.upload import hashes_of
from casewright_cli.variables import MODEL_KEYS
from casewright_contracts.values import Json, sha256

_SETTINGS = ("CASEWRIGHT_", "AWS_", *(key.removesuffix("API_KEY") for key in MODEL_KEYS))
_CODE = (
    *("contracts", "runtime", "intake", "documents", "planning"),
    *("orchestrator", "worker", "gateway", "cli", "claims", "support"),
)


def of_request(folder: Path, options: Json, report: Path | None) -> str:
    """A folder's results are reused only on the same day (in UTC), and while none of these changes:

    - The names and bytes of its files, apart from the report of `--out`.
    - The options, apart from `--out` and `--json`.
    - The `CASEWRIGHT_*` variables, and those of model providers.
    - The code of casewright, and the versions of its libraries and of Python.
    """
    files = hashes_of(folder, but=report)
    settings = {k: v for k, v in os.environ.items() if v and k.startswith(_SETTINGS)}
    settings.pop("CASEWRIGHT_HOME", None)
    modules = ["casewright", *(f"casewright_{each}" for each in _CODE)]
    code = [_listing(Path(spec.origin or "").parent) for spec in map(find_spec, modules) if spec]
    libraries = sorted(each.name for place in sys.path for each in Path(place).glob("*.dist-info"))
    # A model is told the date, and the one behind a name changes in time.
    day = datetime.now(UTC).date()
    return sha256(
        ascii((files, options, sorted(settings.items()), code, libraries, sys.version, day))
    )


def of_embedding_model() -> str:
    """Apart from the rest, because the first run may download it."""
    from huggingface_hub.constants import HF_HUB_CACHE

    from casewright_intake.embeddings import model_name

    name = model_name()
    downloaded = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots")
    return sha256(ascii([_listing(Path(name).expanduser()), _listing(downloaded)]))


def _listing(folder: Path) -> list[tuple[str, int, int]]:
    found = []
    for top, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for file in filter(Path.exists, (Path(top, name) for name in sorted(names))):
            status = file.stat()
            found.append((str(file), status.st_size, status.st_mtime_ns))
    return found
