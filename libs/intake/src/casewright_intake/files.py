"""Finding one file among those that a user sent."""

from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path

from casewright_contracts.errors import BadInput, Problem

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
YAML_SUFFIXES = (".yaml", ".yml")


def find_file(files: Mapping[str, bytes], stem: str, suffixes: Sequence[str]) -> str | None:
    """The key of `files` that is `stem` plus one of `suffixes`, in any letter case."""
    wanted = {f"{stem}.{suffix.lstrip('.')}".casefold() for suffix in suffixes}
    found = sorted(name for name in files if name.casefold() in wanted)
    if len(found) > 1:
        message = f"{' and '.join(found)} could each be the {stem} file. Keep only one."
        raise BadInput(Problem(file=found[0], message=message))
    return found[0] if found else None


def packaged_folder(package: str, name: str) -> dict[str, bytes]:
    """The files of a folder that is installed with a package, by their paths in it."""
    folder = Path(str(resources.files(package) / name))
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
