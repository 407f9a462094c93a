"""Which files of a folder are a desk's tables, settings, examples and documents.

Names may be in any letter case, a table may be `.tsv` or `.xlsx`, and YAML may be `.yml`.
`policies.yaml` may be called `requirements.yaml`. The table of cases may have any name, if no other
table has the columns of cases. Hidden files, `~$` lock files, `Thumbs.db` and `desktop.ini` are
ignored.
"""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from casewright_intake.desk_settings.logos import is_logo
from casewright_intake.files import TABLE_SUFFIXES, YAML_SUFFIXES, find_file
from casewright_intake.zip_files import is_clutter, is_zip

EXPECTS = (
    "a desk that collects documents has a table of cases (such as cases.csv or cases.xlsx)"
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
_TRANSLATION = re.compile(r"notice[._-]([a-z]{2})\.txt")
_LIKENESS_MIN = {"cases": 0.8, "policies": 0.7}


def recognises(paths: Sequence[str]) -> bool:
    # One of the two is enough, so that the importer can say that the other is missing.
    return any(_STEMS.get(path.casefold()) in ("cases", "policies") for path in paths)


def takes(paths: Sequence[str]) -> bool:
    """Whether a desk that is set up already could use these files."""
    return bool(other_tables(paths)) or any(
        is_named(path) or _is_document(path) or ("/" not in path and is_zip(path)) for path in paths
    )


def is_named(path: str) -> bool:
    return path.casefold() in _STEMS or is_logo(path) or bool(language_of_letter(path))


def language_of_letter(path: str) -> str | None:
    """`de`, for notice.de.txt."""
    found = _TRANSLATION.fullmatch(path.casefold())
    return found[1] if found else None


def named_file(files: Mapping[str, bytes], stem: str) -> str | None:
    name = find_file(files, stem, SUFFIXES[stem])
    return name or (named_file(files, "requirements") if stem == "policies" else None)


def other_tables(paths: Iterable[str]) -> list[str]:
    """Those that may be the table of cases under another name."""
    suffixes = tuple(each for each in TABLE_SUFFIXES if each != ".txt")
    tables = (path for path in paths if "/" not in path and path.casefold().endswith(suffixes))
    return sorted(path for path in tables if not is_named(path) and not is_clutter(path))


def wants(path: str) -> bool:
    misnamed = any(resembles(path, stem) for stem in _LIKENESS_MIN)
    return is_named(path) or _is_document(path) or is_example(path) or misnamed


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
    return path.casefold().startswith(f"{folder}/") and not is_clutter(path)
