"""The embedding model's opinion of a text. It can tip a balance, but never decides alone."""

from functools import lru_cache

from casewright_claims.recognition.lexicon import is_chinese
from casewright_claims.recognition.vocabulary import kinds
from casewright_intake.embeddings import Embedder, Vectors, embedder

_TEXTS_MAX = 24
_CHINESE_SHARE_MAX = 0.15


class Witness:
    """Hears a bounded number of texts from one file, so that a long file stays quick."""

    def __init__(self) -> None:
        self._heard: dict[str, Vectors] = {}

    def likeness(self, text: str, others: tuple[str, ...]) -> float | None:
        """The cosine to the nearest of the others. None if the model has no opinion."""
        model = embedder()
        if model is None or not others or not _is_legible(text):
            return None
        if text not in self._heard:
            if len(self._heard) >= _TEXTS_MAX:
                return None
            self._heard[text] = model.embed([text])[0]
        return float((_vectors(model, others) @ self._heard[text]).max())

    def ranking(self, text: str) -> dict[str, float]:
        """The likeness to each known kind, the nearest first. Empty if there is no opinion."""
        found = [(kind.code, self.likeness(text, kind.descriptions)) for kind in kinds()]
        known = [(code, likeness) for code, likeness in found if likeness is not None]
        return dict(sorted(known, key=lambda entry: -entry[1]))


@lru_cache(maxsize=512)
def _vectors(model: Embedder, texts: tuple[str, ...]) -> Vectors:
    return model.embed(texts)


def _is_legible(text: str) -> bool:
    return sum(map(is_chinese, text)) < _CHINESE_SHARE_MAX * len(text)
