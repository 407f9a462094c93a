"""Finding one file among those that a user sent."""

from collections.abc import Mapping, Sequence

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
