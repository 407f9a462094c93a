"""Chooses among a desk's own routes, and says when it is unsure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from casewright_intake import bundles
from casewright_intake.words import words_of
from casewright_support.tools import router_format_1
from casewright_support.tools.learning import Example, Learnt, usable

_NEARNESS_MIN = 0.2
_FAMILIAR_SHARE_MAX = 0.3
_LEAD = 0.3
"""Divided by the number of routes: among many, a best guess is worth following at lower odds."""


@dataclass(frozen=True)
class RouteGuess:
    best: str
    sure: bool


def train(examples: Sequence[Example]) -> bytes:
    chosen = usable(examples)
    if len({label for _, label in chosen}) < 2:
        raise ValueError("Fewer than two routes have an example with words. Give each one.")
    return Learnt.of(chosen).packed()


class OwnRouter:
    def __init__(self, learnt: Learnt) -> None:
        self._learnt = learnt
        times = Counter(text for text, _ in learnt.examples)
        self._contradicted = {text for text, labels in times.items() if labels > 1}
        words = [_spelt_words(text) for text, _ in learnt.examples]
        self._counts = Counter(word for each in words for word in each)
        # Nine examples in ten share this much of their words with another. Other languages do not.
        shares = [sum(self._counts[w] > 1 for w in each) / len(each) for each in words if each]
        self._familiar_min = min(float(np.quantile(shares or [0], 0.1)), _FAMILIAR_SHARE_MAX)

    @classmethod
    def load(cls, data: bytes) -> Self:
        if bundles.kind_of(data) == router_format_1.KIND:
            return cls(router_format_1.relearn(data))
        return cls(Learnt.load(data))

    def guess(self, text: str) -> RouteGuess:
        scores = self._learnt.scores(text)
        (best, score), (_, second), *_ = scores.items()
        sure = score - second > _LEAD / len(scores) and not self._is_strange(text)
        return RouteGuess(best, sure and text not in self._contradicted)

    def _is_strange(self, text: str) -> bool:
        words, nearness = _spelt_words(text), self._learnt.nearness(text)
        known = len(words & self._counts.keys())
        if not words or (not known if nearness is None else nearness < _NEARNESS_MIN):
            return True
        return len(words) > 2 and known < self._familiar_min * len(words)


def _spelt_words(text: str) -> set[str]:
    return {word for word in words_of(text) if word.isalpha() and len(word) > 1}
