"""Sorts texts under labels, taught by examples, and says when it is unsure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from casewright_intake import bundles
from casewright_intake.embeddings import embedder
from casewright_intake.ngrams import Postings, Vocabulary, terms_of, words_of

_KIND = "router (format 0)"


@dataclass(frozen=True)
class Guess:
    label: str | None
    best: str
    confidence: float


def fingerprint(examples: Sequence[tuple[str, str]]) -> str:
    return bundles.key_of(_KIND, sorted(examples))


def train(examples: Sequence[tuple[str, str]]) -> bytes:
    usable = sorted((label, text) for text, label in examples if label.strip() and words_of(text))
    if not usable:
        raise ValueError("No example has both a text and a route.")
    terms = [terms_of(words_of(text)) for _, text in usable]
    vocabulary = Vocabulary.of(terms, 100_000)
    arrays = Postings.arrays_of([vocabulary.vector(each) for each in terms], len(vocabulary.terms))
    if model := embedder():
        arrays["vectors"] = model.embed([text for _, text in usable])
    labels = [label for label, _ in usable]
    facts = {"labels": labels, "terms": vocabulary.terms, "rarity": vocabulary.rarity}
    return bundles.pack(_KIND, bundles.Bundle(facts, arrays, model))


class Classifier:
    def __init__(self, bundle: bundles.Bundle) -> None:
        self._bundle = bundle
        self._vocabulary = Vocabulary(bundle.facts["terms"], bundle.facts["rarity"])
        self._postings = Postings(bundle.arrays, len(bundle.facts["labels"]))
        self.labels: tuple[str, ...] = tuple(sorted(set(bundle.facts["labels"])))

    @classmethod
    def load(cls, data: bytes) -> Self:
        return cls(bundles.unpack(_KIND, data))

    def classify(self, text: str) -> Guess:
        near = self._postings.products(self._vocabulary.vector(terms_of(words_of(text))))
        if model := self._bundle.model:
            near = (near + self._bundle.arrays["vectors"] @ model.embed([text])[0]) / 2
        best = self._bundle.facts["labels"][int(np.argmax(near))]
        return Guess(best if near.max() > 0.2 else None, best, float(near.max()))
