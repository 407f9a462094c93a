"""Finding a page's title: a short cell near the top, or a heading, that names a type."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from rapidfuzz import fuzz, process

from casewright_documents.catalog import known_types, wording
from casewright_documents.phrases import Phrases, fold

_TOP_LINES = 8
_WORDS_MAX = 9
_CHARACTERS_MAX = 90
_MISREAD_LETTERS_MIN = 10
_CELL_END = re.compile(r" {2,}| [-–—] |[/|•·]|[()（）]")


@dataclass(frozen=True)
class Title:
    code: str
    line: str
    about: bool = False
    """It heads a paper about that type, as "Police report request" does."""


class Titles:
    def __init__(self, codes_by_title: Iterable[tuple[str, str]]) -> None:
        pairs = [(title, code) for title, code in codes_by_title if fold(title)]
        self._codes = {_squeezed(title): code for title, code in pairs}
        self._phrases = Phrases(title for title, _ in pairs)
        self._long = [title for title in self._codes if len(title) >= _MISREAD_LETTERS_MIN]

    def named_in(self, folded: str) -> list[str]:
        """The types whose titles occur anywhere in the text, in its order."""
        return [self._codes[_squeezed(each)] for each in self._phrases.pattern.findall(folded)]

    def has(self, name: str) -> bool:
        return _squeezed(name) in self._codes

    def without(self, folded: str) -> str:
        return self._phrases.pattern.sub(" ", folded).strip()

    def of_page(self, lines: Sequence[str], headings: Sequence[str] = ()) -> Title | None:
        # Further down, a row of several cells is a table's header, with columns such as "Estimate".
        lower = [line for line in lines[2:_TOP_LINES] if line.count("  ") < 2]
        for line in dict.fromkeys([*headings[:3], *lines[:2], *lower]):
            if title := self.of_line(line):
                return title
        return None

    def of_line(self, line: str) -> Title | None:
        for cell in _cells(line):
            if code := self.of_name(cell):
                return Title(code, line, about=self._is_about(fold(line)))
            if (named := self.named_in(cell)) and self._is_about(cell):
                return Title(named[0], line, about=True)
        return None

    def of_name(self, folded: str) -> str | None:
        """The type whose title the words end with, or go on from only to give a number or date."""
        for match in reversed(list(self._phrases.pattern.finditer(folded))):
            rest = wording()["title_tails"].pattern.sub("", folded[match.end() :]).split()
            if not rest or _is_numbered(rest[:3] if len(rest) <= 3 else rest[:2]):
                return self._codes[_squeezed(match[0])]
        misread = process.extractOne(
            _squeezed(folded), self._long, scorer=fuzz.ratio, score_cutoff=86
        )
        plural = misread and _squeezed(folded) != misread[0] and misread[0] in _squeezed(folded)
        return self._codes[misread[0]] if misread and not plural else None

    def _is_about(self, folded: str) -> bool:
        return bool(wording()["about"].search(self.without(folded)))


@cache
def known_titles() -> Titles:
    return Titles((title, each.code) for each in known_types().values() for title in each.titles)


def _cells(line: str) -> Iterator[str]:
    cells = _CELL_END.split(line)
    for index, cell in enumerate(cells):
        folded = fold(cell)
        is_field = re.search("[:：?]", cell) or cells[index - 1].endswith(":")
        is_short = len(cell) <= _CHARACTERS_MAX and len(folded.split()) <= _WORDS_MAX
        # "Passport no  X123" is a field of some other document.
        is_label = index + 1 < len(cells) and folded.endswith((" no", " number", " nr"))
        if (
            folded
            and is_short
            and not (is_field or is_label or wording()["sentence"].search(folded))
        ):
            yield folded


def _is_numbered(words: Sequence[str]) -> bool:
    return any(char.isdigit() for word in words for char in word)


def _squeezed(text: str) -> str:
    return fold(text).replace(" ", "")
