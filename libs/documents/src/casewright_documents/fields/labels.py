"""Finds the labels in a line: "Invoice date", "Date de naissance", "合计"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from casewright_documents.fields.vocabulary import fold, section

_TOKEN = re.compile(r"n°|[a-z]+(?:[01][a-z]+)*(?:1+(?![\d.,/:-]))?|[^\W\d_]|#")
_LOOK_ALIKES = str.maketrans({"0": "o", "1": "l", "i": "l", "°": "o", "#": "no"})
_INSIDE = re.compile(r"[.,'/()&°:-]{0,2} ?[.'/()&°-]?(?: (?<!  ))?")
_PHRASE = re.compile(r"[a-z](?:[a-z'.]| (?! )){5,40}")
_IN_A_LINE_MAX = 300
# From these lengths, a scanned label may have one wrong letter, and two.
_SLIPS_FROM = (7, 13)


class Label(NamedTuple):
    start: int
    end: int
    keys: frozenset[str]
    """What it can mean: keys under `labels` in the languages' files."""


def _packed(plain: str) -> str:
    return "".join(_TOKEN.findall(plain)).translate(_LOOK_ALIKES)


class LabelIndex:
    """Labels by their letters alone, so that lost spaces and other punctuation do not matter."""

    def __init__(self, labels: Mapping[str, Sequence[str]]) -> None:
        keys = defaultdict(set)
        for key, listed in labels.items():
            for label in listed:
                keys[_packed(fold(label))].add(key)
        self._keys = {packed: frozenset(its) for packed, its in keys.items() if packed}
        self._starts = {packed[:size] for packed in keys for size in range(1, len(packed) + 1)}
        self._long = [packed for packed in keys if len(packed) >= _SLIPS_FROM[0]]

    def find(self, plain: str, start: int, end: int, *, scanned: bool) -> list[Label]:
        """The longest labels in a line of folded text, from left to right."""
        found = list(islice(self._exact(plain, start, end), _IN_A_LINE_MAX))
        if scanned:
            for near in self._misread(plain, start, end):
                touched = [e for e in found if e.start < near.end and near.start < e.end]
                inside = all(near.start <= e.start and e.end <= near.end for e in touched)
                if inside and sum(e.end - e.start + 1 for e in touched) < near.end - near.start:
                    found = [each for each in found if each not in touched] + [near]
        return sorted(found, key=lambda label: label.start)

    def _exact(self, plain: str, start: int, end: int) -> Iterator[Label]:
        tokens = list(_TOKEN.finditer(plain, start, end))
        at = 0
        while at < len(tokens):
            packed, longest = "", None
            for last in range(at, len(tokens)):
                packed += tokens[last][0].translate(_LOOK_ALIKES)
                if packed not in self._starts or (
                    last > at and not self._joins(plain, tokens[last - 1], tokens[last])
                ):
                    break
                if packed in self._keys:
                    longest = last, self._keys[packed]
            if longest:
                yield Label(tokens[at].start(), tokens[longest[0]].end(), longest[1])
            at = longest[0] + 1 if longest else at + 1

    @staticmethod
    def _joins(plain: str, before: re.Match[str], after: re.Match[str]) -> bool:
        gap = plain[before.end() : after.start()]
        if not before[0].isascii() and not gap.strip():
            return len(gap) < 4
        return ":" not in gap and _INSIDE.fullmatch(gap) is not None

    def _misread(self, plain: str, start: int, end: int) -> Iterator[Label]:
        for phrase in _PHRASE.finditer(plain, start, min(end, start + 300)):
            packed = _packed(phrase[0])
            slips = sum(len(packed) >= size for size in _SLIPS_FROM)
            if slips and packed not in self._keys:
                near = process.extract(
                    packed, self._long, scorer=Levenshtein.distance, score_cutoff=slips, limit=3
                )
                meanings = {self._keys[label] for label, far, _ in near if far == near[0][1]}
                if len(meanings) == 1:
                    last = phrase.start() + len(phrase[0].rstrip())
                    yield Label(phrase.start(), last, meanings.pop())


@cache
def built_in_labels() -> LabelIndex:
    return LabelIndex(section("labels"))
