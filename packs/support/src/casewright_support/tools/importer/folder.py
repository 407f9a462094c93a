"""Which files of a folder belong to a support desk."""

from collections.abc import Sequence

from casewright_intake.desk_settings.logos import is_logo
from casewright_intake.files import TABLE_SUFFIXES, YAML_SUFFIXES

EXPECTS = "a support desk has tickets.csv (or tickets.xlsx), or .eml files in tickets/"

SUFFIXES = {
    "tickets": TABLE_SUFFIXES,
    "orders": TABLE_SUFFIXES,
    "examples": TABLE_SUFFIXES,
    "desk": YAML_SUFFIXES,
}

_STEMS = {stem + suffix: stem for stem, suffixes in SUFFIXES.items() for suffix in suffixes}


def recognises(paths: Sequence[str]) -> bool:
    if any(_STEMS.get(path.casefold()) in ("tickets", "orders") for path in paths):
        return True
    mails = [path for path in paths if is_mail(path)]
    # A mail that lies beside the tables of another kind of desk does not make this one.
    strangers = (
        path
        for path in paths
        if "/" not in path and path.casefold().endswith((".csv", ".xlsx")) and not wants(path)
    )
    return any("/" in path for path in mails) or (bool(mails) and not any(strangers))


def wants(path: str) -> bool:
    return path.casefold() in _STEMS or is_mail(path) or is_article(path) or is_logo(path)


def is_mail(path: str) -> bool:
    return _is_in(path, ("tickets", ""), (".eml",))


def is_article(path: str) -> bool:
    return _is_in(path, ("knowledge",), (".md", ".markdown", ".txt"))


def _is_in(path: str, folders: Sequence[str], suffixes: tuple[str, ...]) -> bool:
    parts = path.casefold().split("/")
    top = parts[0] if len(parts) > 1 else ""
    is_hidden = any(part.startswith((".", "~$")) for part in parts)
    return top in folders and parts[-1].endswith(suffixes) and not is_hidden
