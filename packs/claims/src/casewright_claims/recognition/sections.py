"""A stretch of text, and the evidence in it of each kind of document."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from casewright_claims.recognition.catalogue import Catalogue
from casewright_claims.recognition.filling import Filling, State, filling_of
from casewright_claims.recognition.lexicon import Tag
from casewright_claims.recognition.lines import Line
from casewright_claims.recognition.titles import Title, titles_of
from casewright_claims.recognition.travel_zone import zone_in
from casewright_claims.recognition.vocabulary import Kind
from casewright_contracts.documents import Page

_AMOUNT = frozenset({"amount"})
_HEAD_CHARACTERS = 700
_NOTE_LINES = 15
_LETTER_OPENING = re.compile(
    r"(?i)(?:dear|hello|hi|good (?:morning|afternoon)|to whom|subject ?:|re ?:"
    r"|(?:kind |best )?regards|(?:yours )?(?:sincerely|faithfully))(?![a-z])"
    r"|尊敬的|.{0,8}[您你]好|此致"
)


@dataclass(frozen=True)
class Support:
    """The traits of one kind that a text shows."""

    kind: Kind
    marks: frozenset[str]
    fields: frozenset[str]
    complete: bool
    priced: bool

    @property
    def points(self) -> int:
        """Two for a telling trait, and one for a commonplace one."""
        return 2 * len(self.marks) + len(self.fields)

    @property
    def traits(self) -> int:
        return len(self.marks) + len(self.fields)

    @property
    def signed(self) -> bool:
        return bool(self.marks & self.kind.signs)


@dataclass(frozen=True, eq=False)
class Section:
    pages: Sequence[Page]
    lines: Sequence[Line]
    catalogue: Catalogue
    message: bool = False

    @cached_property
    def titles(self) -> list[Title]:
        first = [line for line in self.lines if line.page == self.pages[0].number]
        return titles_of(first, self.catalogue)

    @cached_property
    def title(self) -> Title | None:
        """The most prominent title that is firm, unless the text bears out only the next."""
        firm = [title for title in self.titles if title.firm]
        if not firm:
            return None
        first, kinds = firm[0], self.catalogue.kinds
        # "Acme Home Warranty" may be no more than the letterhead of an invoice.
        if first.kind in kinds and not kinds[first.kind].wanted:
            idle = not self._traits["mark", first.kind]
            for title in firm if idle else ():
                on_top = title.index < 3 or title.line.heading == 0
                if title.exact and on_top and len(self._traits["mark", title.kind]) >= 2:
                    return title
        return first

    @cached_property
    def talk(self) -> list[Line]:
        return [line for line in self.lines if line.is_talk]

    @cached_property
    def body(self) -> list[Line]:
        """The lines that can be evidence: no talk about documents, and no bare names of them."""
        names = {id(title.line) for title in self.titles if title.exact and title.firm}
        return [
            line
            for line in self.lines
            if not line.is_talk and (id(line) not in names or len(line.words) > 6)
        ]

    @cached_property
    def filling(self) -> Filling:
        return filling_of(self.body)

    @cached_property
    def state(self) -> State:
        return self.filling.state(
            sum(page.fields_filled for page in self.pages),
            sum(page.fields_empty for page in self.pages),
        )

    @cached_property
    def zone(self) -> tuple[Line, str] | None:
        return zone_in(self.lines)

    @cached_property
    def is_letter(self) -> bool:
        return self.message or any(_LETTER_OPENING.match(line.text) for line in self.lines)

    @cached_property
    def is_hearsay(self) -> bool:
        """Whether it is a short note by someone who passes on what a doctor or an office said."""
        brief = len(self.lines) <= _NOTE_LINES and self.filling.amounts < 3
        return brief and any(line.has("hearsay") for line in self.lines)

    @cached_property
    def head(self) -> str:
        return " ".join(line.text for line in self.lines[:60] if not line.is_talk)[
            :_HEAD_CHARACTERS
        ]

    @cached_property
    def tags(self) -> frozenset[Tag]:
        return frozenset().union(*(line.tags for line in self.body))

    @cached_property
    def _traits(self) -> defaultdict[tuple[str, str], set[str]]:
        traits = defaultdict(set)
        for tag in self.tags:
            traits[tag.role, tag.kind].add(tag.name)
        return traits

    def support(self, code: str) -> Support:
        kind = self.catalogue.kinds[code]
        marks, fields = self._traits["mark", code], self._traits["field", code]
        priced = _AMOUNT in kind.needs and self.filling.amounts > 0
        complete = all(choice & (marks | fields) for choice in kind.needs if choice != _AMOUNT)
        complete &= priced or _AMOUNT not in kind.needs
        return Support(kind, frozenset(marks), frozenset(fields), complete, priced)

    def strongest_other(self) -> Support:
        """The best supported of the kinds that nobody asked for."""
        others = [code for code, kind in self.catalogue.kinds.items() if not kind.wanted]
        return max(map(self.support, others), key=lambda support: support.points)

    def best_line(self, code: str) -> Line:
        """The line that shows most traits of a kind."""
        worded = [line for line in self.body if line.words] or self.lines
        return max(
            worded, key=lambda line: sum(tag.kind == code and bool(tag.name) for tag in line.tags)
        )
