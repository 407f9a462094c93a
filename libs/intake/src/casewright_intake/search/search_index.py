"""Finds the passages of Markdown articles that answer a question, or says that none does."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from casewright_intake import bundles
from casewright_intake.embeddings import Vectors, embedder
from casewright_intake.search.near_misses import is_near_miss
from casewright_intake.search.passages import headed_passages, items_of, sentences_of
from casewright_intake.search.postings import Postings, Sparse
from casewright_intake.words import WORDS_READ_MAX, words_of

# Part of every fingerprint: raise it with any change to what `build` stores, in `passages` too.
_KIND = "search index (format 2)"

_LEXICAL_SHARE = 0.1
_BACKGROUND_SHARE = 0.5
_BACKGROUND_USUAL = 0.15
_BACKGROUND_MAX = 0.3
_ANSWER_MIN = 0.28
_ANSWER_MIN_LEXICAL = 0.32
_COVERED = 0.7
_SENTENCE_MIN = 0.38
_BEHIND_BEST_MAX = 0.1
_QUERY_SENTENCES_MAX = 8

_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ments?|ing|ies|ied|ed|es|(?<!s)s|ly|y|e)$")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_FILLER_TEXT = """
    a about after again all also am an and any anything are as at be because been before being but
    by can cant could dear did didnt do does doesnt dont for from get got had has have hello here
    hey hi how i id if ill im in into is isnt it its ive just kind know let like many may me might
    much my need no not of ok on one or our out please possible question quick regards s should so
    some someone something still t team tell than thank thanks that the their them then there these
    they this those to too up us very want was way we were what whats when where which who why will
    with wondering would you your yours
"""
_FILLER = frozenset(_FILLER_TEXT.split())


@dataclass(frozen=True)
class Hit:
    article: str
    passage: str
    score: float
    answers: bool


def fingerprint(articles: Mapping[str, str]) -> str:
    """A cache key for `build`: it covers the articles, this code and the embedding model."""
    return bundles.key_of(_KIND, sorted(articles.items()))


def build(articles: Mapping[str, str]) -> bytes:
    """The index of articles, given as Markdown by name, for `Index.load`."""
    found = [
        (name, heading or re.sub(r"[-_/]+", " ", name), passage)
        for name, markdown in sorted(articles.items())
        for heading, passage in headed_passages(markdown)
    ]
    stems = [_stems(f"{heading} {heading} {passage}") for _, heading, passage in found]
    counts = Counter(stem for each in stems for stem in each)
    arrays = _postings(stems, list(counts))
    if model := embedder():
        views = [_views(heading, passage) for _, heading, passage in found]
        arrays["vectors"] = model.embed([view for each in views for view in each]).astype("f2")
        arrays["first_views"] = np.cumsum([0, *map(len, views)])[:-1]
    facts = {"passages": [(name, passage) for name, _, passage in found], "counts": counts}
    return bundles.pack(_KIND, bundles.Bundle(facts, arrays, model))


class Index:
    """Threads may share one."""

    def __init__(self, bundle: bundles.Bundle) -> None:
        self._passages: list[list[str]] = bundle.facts["passages"]
        self._counts: dict[str, int] = bundle.facts["counts"]
        self._columns = {stem: column for column, stem in enumerate(self._counts)}
        self._postings = Postings(bundle.arrays, len(self._passages))
        self._model = bundle.model
        if self._model:
            self._vectors: Vectors = bundle.arrays["vectors"].astype(np.float32)
            self._first_views = bundle.arrays["first_views"]

    @classmethod
    def load(cls, data: bytes) -> Self:
        """Raises ValueError unless `build` made the data, with the same embedding model."""
        return cls(bundles.unpack(_KIND, data))

    def search(self, query: str, limit: int = 3) -> list[Hit]:
        """The best passages, best first. If none of them `answers`, no article does."""
        if not self._passages or not _stems(query):
            return []
        scores = self._scores(query[:WORDS_READ_MAX])
        floor = _ANSWER_MIN if self._model else _ANSWER_MIN_LEXICAL
        floor = max(floor, scores.max() - _BEHIND_BEST_MAX)
        hits = []
        for row in np.argsort(-scores, kind="stable")[: max(limit, 0)]:
            article, passage = self._passages[row]
            score = round(float(scores[row]), 4)
            answers = bool(scores[row] >= floor) and self._fits(query, row)
            hits.append(Hit(article, passage, score, answers))
        return hits

    def _fits(self, query: str, row: int) -> bool:
        """A heading may match a part of the query, while nothing below it matches the rest."""
        article, passage = self._passages[row]
        if is_near_miss(query, article, passage):
            return False
        if not self._model or self._coverage(query)[row] >= _COVERED:
            return True
        asked = [query, *sentences_of(query)[:_QUERY_SENTENCES_MAX]]
        said = [passage, *(s for item in items_of(passage) for s in sentences_of(item))]
        return bool((self._model.embed(asked) @ self._model.embed(said).T).max() >= _SENTENCE_MIN)

    def _scores(self, query: str) -> Vectors:
        """Half for the whole query, half for its best sentence: small talk dilutes a question."""
        parts = [part for part in sentences_of(query) if _stems(part)]
        asked = [part for part in parts if part.endswith("?")]
        asked = asked or [part for part in parts if len(_stems(part)) > 1]
        whole = self._match(" ".join(parts))
        if not asked or len(parts) == 1:
            return whole
        best = np.max([self._match(part) for part in asked[:_QUERY_SENTENCES_MAX]], axis=0)
        return np.asarray(np.maximum(whole, (whole + best) / 2), np.float32)

    def _match(self, text: str) -> Vectors:
        lexical = self._coverage(text)
        if not self._model:
            return lexical
        cosines = self._vectors @ self._model.embed([text])[0]
        meaning = np.maximum.reduceat(cosines, self._first_views)
        mixed = meaning + _LEXICAL_SHARE * (lexical - meaning)
        return np.asarray(mixed - _BACKGROUND_SHARE * _background(meaning), np.float32)

    def _coverage(self, text: str) -> Vectors:
        """The share of the text's words that each passage has. Rare words weigh more."""
        total = len(self._passages)
        weights = {
            stem: math.log(1 + (total + 1) / self._counts.get(stem, 1)) for stem in _stems(text)
        }
        known = [stem for stem in weights if stem in self._columns]
        columns = np.array([self._columns[stem] for stem in known], np.int32)
        shares = np.array([weights[stem] for stem in known]) / (sum(weights.values()) or 1)
        return self._postings.products(Sparse(columns, shares.astype(np.float32)))


def _background(cosines: Vectors) -> float:
    """How close a query is to passages that merely share its field. A few cannot tell."""
    others = np.append(np.sort(cosines)[:-1], [_BACKGROUND_USUAL] * 2)
    return float(np.clip(np.median(others), 0, _BACKGROUND_MAX))


def _views(heading: str, passage: str) -> list[str]:
    """A passage whole, by the sentence and by its heading: a question may be about any."""
    sentences = [sentence for item in items_of(passage) for sentence in sentences_of(item)]
    return [f"{heading}: {text}" for text in dict.fromkeys([passage, *sentences])] + [heading]


def _stems(text: str) -> Counter[str]:
    stems: Counter[str] = Counter()
    for word in words_of(text):
        if _UNSPACED.search(word):
            stems.update(word[start : start + 2] for start in range(max(len(word) - 1, 1)))
        elif word not in _FILLER:
            stems[re.sub(r"([^\d])\1$", r"\1", _SUFFIX.sub("", word))] += 1
    return stems


def _postings(passages: Sequence[Counter[str]], stems: Sequence[str]) -> dict[str, NDArray[Any]]:
    """A word counts nearly in full when it is there once, so that repeats only break ties."""
    columns = {stem: column for column, stem in enumerate(stems)}
    vectors = [
        Sparse(
            np.array([columns[stem] for stem in passage], np.int32),
            np.array([count / (count + 0.2) for count in passage.values()], np.float32),
        )
        for passage in passages
    ]
    return Postings.arrays_of(vectors, len(stems))
