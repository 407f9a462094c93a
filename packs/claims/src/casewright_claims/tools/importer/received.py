"""The cell that lists a case's received documents is split at `;`, `|` and line breaks.

Commas split it only if every part is a known document, so `Invoice, still to come` counts as
nothing and gives a warning. Letter case, spaces and punctuation are ignored.
"""

import re
from collections.abc import Iterator, Set

from casewright_claims.types.text import bare, one_line
from casewright_documents.model import BUILT_IN
from casewright_intake.words import is_null

_SEMICOLON = re.compile("[;；]")
_BAR = re.compile(r"[|\n]")
_COMMA = re.compile("[,，、]")


class ReceivedLists:
    def __init__(self, spellings: Set[str]) -> None:
        self._known = {*spellings, *map(bare, BUILT_IN)}

    def split(self, cell: str) -> tuple[str, ...]:
        """Sorted, so that listing them in another order is no change."""
        names = {
            one_line(name)
            for part in self._parts(cell, _SEMICOLON)
            for line in self._parts(part, _BAR)
            for name in self._at_commas(line)
        }
        return tuple(sorted(name for name in names if bare(name) and not is_null(name)))

    def is_unclear(self, name: str) -> bool:
        """Whether an entry that was left whole has a known document between its commas."""
        return not self._knows(name) and any(map(self._knows, _COMMA.split(name)))

    def is_unknown(self, name: str) -> bool:
        return not any(map(self._knows, [name, *_COMMA.split(name)]))

    def _parts(self, text: str, separator: re.Pattern[str]) -> list[str]:
        return [text] if self._knows(text) else separator.split(text)

    def _at_commas(self, text: str) -> Iterator[str]:
        # Splitting "Invoice, still to come" would count the invoice as received.
        parts = [part for part in self._parts(text, _COMMA) if bare(part)]
        yield from parts if all(map(self._knows, parts)) else [text]

    def _knows(self, name: str) -> bool:
        return bare(name) in self._known
