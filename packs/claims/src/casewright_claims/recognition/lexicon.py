"""Finding many phrases at once, in text that OCR may have run together or misread."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

_WHOLE_WORD_LETTERS = 5  # A phrase no longer than this is no prefix: "vat" is not in "vatican".
_RUN_LETTERS = 12  # A longer word may be several, so a phrase may start anywhere in it.

_ACCENTS = re.compile("[\u0300-\u036f]")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_MISREAD_DIGIT = re.compile(r"[015](?:(?<=[a-z].)(?=[a-z])|(?<!\w.)(?=[a-z]{4}))")
_WORD = re.compile(r"[\u3040-\u9fff]|\d+|[^\W\d_\u3040-\u9fff]+")
_LETTER_OF = {"0": "o", "1": "l", "5": "s"}


class Tag(NamedTuple):
    """What a phrase stands for: a title or a trait of a kind, or some general wording."""

    role: str
    kind: str = ""
    name: str = ""


class Hit(NamedTuple):
    start: int
    end: int
    tags: frozenset[Tag]


def words_of(text: str) -> list[str]:
    """Words without case, accents or look-alike letters. Each Chinese character is one."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    text = _MISREAD_DIGIT.sub(lambda digit: _LETTER_OF[digit[0]], _HUMP.sub(" ", text).casefold())
    return _WORD.findall(text.replace("i", "l").replace("rn", "m"))


def key_of(text: str) -> str:
    return "".join(words_of(text))


def is_chinese(word: str) -> bool:
    return "\u3040" <= word[:1] <= "\u9fff"


class Lexicon:
    def __init__(self, entries: Iterable[tuple[str, Tag]]) -> None:
        tags = defaultdict(set)
        for phrase, tag in entries:
            tags[key_of(phrase)].add(tag)
        tags.pop("", None)
        self._tags = {key: frozenset(found) for key, found in tags.items()}
        openings = defaultdict(list)
        for key in self._tags:
            openings[key[:3]].append(key)
        self._by_opening = {opening: tuple(keys) for opening, keys in openings.items()}

    def tags(self, words: list[str]) -> frozenset[Tag]:
        return frozenset().union(*(hit.tags for hit in self.hits(words)))

    def hits(self, words: list[str]) -> Iterator[Hit]:
        """Every phrase in the words, with its place in their key."""
        text = "".join(words)
        edges = [0, *accumulate(map(len, words))]
        ends = set(edges)
        for start, word in zip(edges, words, strict=False):
            for key in self._at(text, start, word):
                end = start + len(key)
                plural = len(key) > 3 and end + 1 in ends and text[end] == "s"
                if end in ends or plural or _may_run_on(key, word):
                    yield Hit(start, end + (plural and end not in ends), self._tags[key])
            if len(word) > _RUN_LETTERS:
                yield from self._inside(text, start, word)

    def _at(self, text: str, start: int, word: str) -> list[str]:
        keys = self._by_opening.get(text[start : start + 3], ())
        found = []
        if text.startswith(keys, start):
            found = [key for key in keys if text.startswith(key, start)]
        if len(word) < 3:
            short = dict.fromkeys((text[start : start + 1], text[start : start + 2]))
            found += [key for key in short if key in self._tags]
        return found

    def _inside(self, text: str, start: int, word: str) -> Iterator[Hit]:
        for place in range(start + 1, start + len(word)):
            for key in self._at(text, place, word):
                if len(key) >= _WHOLE_WORD_LETTERS:
                    yield Hit(place, place + len(key), self._tags[key])


def _may_run_on(key: str, word: str) -> bool:
    if key[-1].isdigit():
        return False
    if len(word) > _RUN_LETTERS:
        return len(key) > 3
    return len(key) > _WHOLE_WORD_LETTERS and (len(key) <= len(word) or len(key) > 9)
