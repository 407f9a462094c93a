"""A file belongs to the case whose id is in its path.

- `Scans/417/in/scan.pdf`, `Claim 00417 Adler/IMG_0001.jpg` and `00417_2.pdf` go to `00417`.
- `Scans/2026-0417/a.pdf`, `2026/0417/a.pdf` and `2026_0417 police report.pdf` go to `2026/0417`.
- `IMG_00417.jpg`, and a path with two cases' ids, are listed as unmatched.

A mere number within a longer name must have at least four digits, and come first or follow a word
such as "claim".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from casewright_claims.tools.misfiling import id_shape
from casewright_claims.types.text import bare, folded, listing
from casewright_contracts.imports import Unmatched
from casewright_intake.files import TABLE_SUFFIXES, YAML_SUFFIXES

# An id's stretches of letters and of digits: the same for `2026/0417` and `2026_0417`.
Runs = tuple[str, ...]

_RUN = re.compile(r"\d+|[^\W\d_]+")
_WORD = re.compile(r"[^\W_]+")
_LABELS = frozenset({"claim", "case", "application", "request", "ref", "no", "nr", "id"})
_DIGITS_MIN = 4
_WORDS_MAX = 8
_FOLDERS_MAX = 4
_NOT_DOCUMENTS = (*TABLE_SUFFIXES, *YAML_SUFFIXES, ".md", ".html", ".json", ".jsonl", ".log")
_NO_CASE = "No case's id is in its name or folder."


class CaseIds:
    """Finds the case that another file names, in any spelling if only one can be meant."""

    def __init__(self, ids: Collection[str]) -> None:
        counts = Counter(map(folded, ids))
        self._exact = set(ids)
        self._by_folded = {folded(each): each for each in ids if counts[folded(each)] == 1}

    def find(self, name: str) -> str | None:
        return name if name in self._exact else self._by_folded.get(folded(name))

    def of_path(self, path: str) -> set[str]:
        """A folder that is named after a case says more than an id within a longer name."""
        file = PurePosixPath(path)
        folders = file.parts[:-1]
        whole = list(self._whole_folders(folders))
        if path.casefold().startswith("documents/"):
            whole = [each for each in whole if each[0] == 1] or whole
        if whole:
            return _widest(whole)
        for names in (folders, [file.stem]):
            if found := {case for name in names for case in _widest(self._within(name))}:
                return found
            if any(id_shape(name) in self._shapes and _has_digit(name) for name in names):
                break  # The folder of a case that is not known, whatever its files mention.
        return set()

    def _whole_folders(self, folders: Sequence[str]) -> Iterator[tuple[int, int, set[str]]]:
        """An id with a slash in it may have become several folders."""
        for start, end in _stretches(len(folders), _FOLDERS_MAX):
            name = "/".join(folders[start:end])
            runs = _runs(name)
            exact = self.find(name)
            found = self._by_runs.get(runs) or self._by_loose_runs.get(_without_zeros(runs))
            if exact or found:
                yield start, end, {exact} if exact else found or set()

    def _within(self, name: str) -> Iterator[tuple[int, int, set[str]]]:
        words = _WORD.findall(folded(name))
        for start, end in _stretches(len(words), _WORDS_MAX):
            runs = _runs(" ".join(words[start:end]))
            if not (found := self._by_runs.get(runs)):
                continue
            text, is_whole = "".join(runs), end - start == len(words)
            if text.isdecimal():
                # Not the 0417 of IMG_0417, nor the 2026 of 2026-12-01, nor the 2 of a second page.
                is_placed = start == 0 or words[start - 1] in _LABELS or len(runs) > 1
                goes_on = len(text) <= _DIGITS_MIN and "".join(words[end : end + 1]).isdecimal()
                is_id = len(text) >= _DIGITS_MIN and is_placed and not goes_on
            else:
                is_id = is_whole or _has_digit(text)
            if is_id:
                yield start, end, found

    @cached_property
    def _by_runs(self) -> dict[Runs, set[str]]:
        index = defaultdict[Runs, set[str]](set)
        for each in self._exact:
            index[_runs(each)].add(each)
            if len(bare(each)) > _DIGITS_MIN and bare(each).isdecimal():
                index[bare(each),].add(each)
        index.pop((), None)
        return dict(index)

    @cached_property
    def _by_loose_runs(self) -> dict[Runs, set[str]]:
        index = defaultdict[Runs, set[str]](set)
        for runs, ids in self._by_runs.items():
            index[_without_zeros(runs)] |= ids
        return dict(index)

    @cached_property
    def _shapes(self) -> set[str]:
        return set(map(id_shape, self._exact))


def attach_files(
    paths: Iterable[str], cases: CaseIds
) -> tuple[list[tuple[str, str]], list[Unmatched], list[str]]:
    """Each document's case and path, the files that have no case, and a warning about those."""
    attached: list[tuple[str, str]] = []
    unmatched: list[Unmatched] = []
    strays: dict[str, None] = {}
    for path in sorted(paths):
        found = sorted(cases.of_path(path))
        if len(found) == 1:
            attached.append((found[0], path))
            continue
        reason = f"It could belong to {listing(found, 'or')}." if found else _NO_CASE
        unmatched.append(Unmatched(path=path, reason=reason))
        if "/" in path or not path.casefold().endswith(_NOT_DOCUMENTS):
            strays[path.rpartition("/")[0] if path.count("/") > 1 else path] = None
    warning = (
        f"Left out, because they name no case, or several: {listing(strays)}."
        " Put each file in a folder that is named after its case, such as documents/CASE_ID/."
    )
    return attached, unmatched, [warning] if strays else []


def _stretches(count: int, most: int) -> Iterator[tuple[int, int]]:
    return ((a, b) for a in range(count) for b in range(a + 1, min(a + most, count) + 1))


def _widest(matches: Iterable[tuple[int, int, set[str]]]) -> set[str]:
    """The cases of the matches that lie within no other."""
    found = list(matches)
    return {
        case
        for start, end, cases in found
        if not any(a <= start and end <= b and b - a > end - start for a, b, _ in found)
        for case in cases
    }


def _runs(text: str) -> Runs:
    return tuple(_RUN.findall(folded(text)))


def _without_zeros(runs: Runs) -> Runs:
    """A spreadsheet drops the leading zeros that a folder's name has."""
    return tuple(run.lstrip("0") or "0" for run in runs)


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))
