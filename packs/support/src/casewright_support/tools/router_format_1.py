"""Learns a desk's routes again from a stored router of format 1, which kept no texts.

It has each example's words, pairs of words and embedding, and the weights of a ridge regression.
The pairs chain up to the text, and the weights give back the labels.
"""

import numpy as np

from casewright_intake import bundles
from casewright_support.tools.learning import Learnt

KIND = "router (format 1)"

BUILT_IN_KEYS = (
    "93731ea4253e6af36ed54c1f38bc2dbcb09c1f6270390701d3c140faaf23d9af",
    "89ae245efe1660dbc5cc6dff185778501823cdf72221ec3fce2c3758c617bff3",
)
"""Of the routers of desks with no examples of their own, with the embedding model and without."""

_RIDGE = 0.1
_BLOCK = 500


def relearn(data: bytes) -> Learnt:
    from scipy.sparse import csc_matrix

    bundle = bundles.unpack(KIND, data)
    arrays, terms, weights = bundle.arrays, bundle.facts["terms"], bundle.arrays["weights"]
    columns = arrays["values"].astype(np.float32), arrays["rows"], arrays["starts"]
    ngrams = csc_matrix(columns, shape=(len(weights), len(terms))).tocsr()
    vectors = arrays["vectors"].astype(np.float32) if bundle.model else None

    labels: list[str] = []
    for start in range(0, len(weights), _BLOCK):
        rows = slice(start, start + _BLOCK)
        words = (ngrams[rows] @ ngrams.T).toarray()
        kernel = words * (1 + words) / 2
        if vectors is not None:
            meaning = vectors[rows] @ vectors.T
            kernel = np.exp(3 * (meaning - 1)) + 0.4 * words * (1 + meaning**2)
        truth = kernel @ weights + _RIDGE * weights[rows]
        labels += (bundle.facts["labels"][each] for each in truth.argmax(axis=1))

    texts = [_text([terms[column] for column in row.indices]) for row in ngrams]
    known = {} if vectors is None else dict(zip(texts, vectors, strict=True))
    return Learnt.of(list(zip(texts, labels, strict=True)), known)


def _text(terms: list[str]) -> str:
    """A term that begins with `=` is a word, or a pair of words."""
    whole = [term[1:].split() for term in terms if term.startswith("=")]
    pairs = [each for each in whole if len(each) == 2]
    words: list[str] = []
    while pairs:
        ends = {second for _, second in pairs}
        pair = max(pairs, key=lambda each: (each[:1] == words[-1:], each[0] not in ends))
        pairs.remove(pair)
        words += pair[1:] if pair[:1] == words[-1:] else pair
    return " ".join([*words, *(each[0] for each in whole if each[0] not in words)])
