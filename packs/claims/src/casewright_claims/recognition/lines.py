"""A page as lines, each with the vocabulary that was found in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from casewright_claims.recognition.lexicon import Lexicon, Tag, words_of
from casewright_claims.recognition.results import QUOTE_CHARACTERS_MAX
from casewright_contracts.documents import Page

_WRAPPED_CHARACTERS = 45
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?]) +(?=[A-Z])|(?<=[。！？])")
_ABSENT, _CLAIMED = Tag("absent"), Tag("claimed")


@dataclass(frozen=True)
class Line:
    """A line, or one sentence of it, with the lines that it wraps onto."""

    text: str
    page: int
    words: list[str]
    tags: frozenset[Tag]
    heading: int | None = None

    def has(self, role: str) -> bool:
        return Tag(role) in self.tags

    @property
    def named(self) -> set[str]:
        """The kinds whose titles occur in it."""
        return {tag.kind for tag in self.tags if tag.role == "title"}

    @property
    def is_talk(self) -> bool:
        """Whether it speaks about documents, and so is no evidence of being one."""
        if _ABSENT not in self.tags and _CLAIMED not in self.tags:
            return False
        return bool(self.named) or self.has("paperwork") or "lt" in self.words

    @property
    def quote(self) -> str:
        return self.text.splitlines()[0][:QUOTE_CHARACTERS_MAX].strip()


def lines_of(page: Page, lexicon: Lexicon) -> list[Line]:
    ranks = {text.strip(): rank for rank, text in reversed(list(enumerate(page.headings)))}
    lines = []
    for passage in _passages(page.text):
        for text in filter(None, map(str.strip, _SENTENCE_END.split(passage))):
            words = words_of(text)
            lines.append(Line(text, page.number, words, lexicon.tags(words), ranks.get(text)))
    return lines


def _passages(text: str) -> Iterator[str]:
    passage: list[str] = []
    for line in map(str.strip, text.splitlines()):
        wrapped = passage and len(passage[-1]) >= _WRAPPED_CHARACTERS and line[:1].islower()
        if not wrapped or ":" in line:
            yield "\n".join(passage)
            passage = []
        passage.append(line)
    yield "\n".join(passage)
