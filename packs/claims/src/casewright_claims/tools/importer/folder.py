"""Which files of a folder belong to a desk, and to which case."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from casewright_claims.types.text import folded, listing
from casewright_intake.files import TABLE_SUFFIXES, YAML_SUFFIXES

EXPECTS = (
    "a desk that collects documents has cases.csv (or cases.xlsx)"
    " and policies.yaml (or requirements.yaml)"
)

SUFFIXES = {
    "cases": TABLE_SUFFIXES,
    "receipts": TABLE_SUFFIXES,
    "policies": YAML_SUFFIXES,
    "requirements": YAML_SUFFIXES,
    "desk": YAML_SUFFIXES,
    "notice": (".txt",),
}

_STEMS = {stem + suffix: stem for stem, suffixes in SUFFIXES.items() for suffix in suffixes}
_LIKENESS_MIN = {"cases": 0.8, "policies": 0.7}
_CLUTTER = frozenset({"thumbs.db", "desktop.ini", "__macosx"})


def recognises(paths: Sequence[str]) -> bool:
    # One of the two is enough, so that the importer can say that the other is missing.
    return any(_STEMS.get(path.casefold()) in ("cases", "policies") for path in paths)


def wants(path: str) -> bool:
    misnamed = any(resembles(path, stem) for stem in _LIKENESS_MIN)
    return path.casefold() in _STEMS or _is_document(path) or is_example(path) or misnamed


def resembles(path: str, stem: str) -> bool:
    """Whether this may be a required file under a slip of a name, such as policy.yaml."""
    if "/" in path:
        return False
    file = PurePosixPath(path.casefold())
    if file.stem == stem + SUFFIXES[stem][0]:  # As an editor that hides suffixes saves it.
        return file.suffix in (".txt", *SUFFIXES[stem])
    is_alike = difflib.SequenceMatcher(None, file.stem, stem).ratio() >= _LIKENESS_MIN[stem]
    # A longer name, such as cases2, is another file, which must not leave the user's disk.
    return is_alike and len(file.stem) <= len(stem) and file.suffix in SUFFIXES[stem]


def is_example(path: str) -> bool:
    return _is_under("examples", path)


def _is_document(path: str) -> bool:
    return _is_under("documents", path)


def _is_under(folder: str, path: str) -> bool:
    top, *parts = path.casefold().split("/")
    is_clutter = any(part in _CLUTTER or part.startswith((".", "~$")) for part in parts)
    return top == folder and bool(parts) and not is_clutter


class CaseIds:
    """Finds the case that another file names, in any letter case if only one can be meant."""

    def __init__(self, ids: Collection[str]) -> None:
        counts = Counter(map(folded, ids))
        self._exact = set(ids)
        self._by_folded = {folded(each): each for each in ids if counts[folded(each)] == 1}

    def find(self, name: str) -> str | None:
        return name if name in self._exact else self._by_folded.get(folded(name))


def attach_files(paths: Iterable[str], cases: CaseIds) -> tuple[list[tuple[str, str]], list[str]]:
    """Each document's case and path, and a warning about those that have no case."""
    attached: list[tuple[str, str]] = []
    strays: dict[str, None] = {}
    for path in sorted(filter(_is_document, paths)):
        top, name, *inside = path.split("/")
        if inside and (case_id := cases.find(name)):
            attached.append((case_id, path))
        else:
            strays[f"{top}/{name}"] = None
    warning = (
        f"Left out, because no case has that id: {listing(strays)}."
        " Put each file in documents/CASE_ID/."
    )
    return attached, [warning] if strays else []
