import subprocess
import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

from casewright_documents import classifier, training
from casewright_documents.catalog import known_types
from casewright_documents.training import train, training_texts, type_classifier
from tests.recognition.samples import samples


def test_training_again_gives_the_same_classifier():
    again, shipped = train(list(training_texts())), type_classifier()
    assert np.array_equal(again.columns, shipped.columns)
    assert np.array_equal(again.weights, shipped.weights)


def test_each_known_type_has_training_texts():
    assert {code for _, code in training_texts()} == set(known_types())


def test_no_test_text_is_a_training_text():
    trained = {text for text, _ in training_texts()}
    assert not [str(sample) for sample in samples() if sample.text.strip() in trained]


def test_terms_have_the_columns_that_stored_classifiers_were_trained_with():
    texts = [text for text, _ in training_texts()][::7]
    texts += ["", "abcd", "İß \ud83d 发票 a_b\n\nc"]
    plain = [classifier._plain(text[: classifier.CHARACTERS_MAX]) for text in texts]
    options = {"n_features": 2**18, "alternate_sign": False, "norm": None, "binary": True}
    by_words = HashingVectorizer(
        token_pattern=classifier._WORD.pattern, ngram_range=(1, 2), **options
    )
    by_characters = HashingVectorizer(analyzer="char", ngram_range=(5, 5), **options)

    words, runs, _ = classifier._terms(texts)

    assert (words != by_words.transform(plain)).nnz == 0
    assert (runs != by_characters.transform(each.replace(" ", "") for each in plain)).nnz == 0


@pytest.fixture
def start(tmp_path, monkeypatch):
    """What a new process would get from these texts, with a cache of its own."""
    monkeypatch.setenv("CASEWRIGHT_CACHE", str(tmp_path / "cache"))

    def classes(*codes):
        texts = [(f"{code} paper", code) for code in codes] * 3
        monkeypatch.setattr(training, "training_texts", lambda: texts)
        return training._trained.__wrapped__().classes.tolist()

    return classes


def test_the_kept_classifier_is_used_only_for_the_same_texts(start, monkeypatch):
    assert start("BILL", "DEED") == ["BILL", "DEED"]
    assert start("BILL", "WILL") == ["BILL", "WILL"]
    monkeypatch.delattr(training, "train")
    assert start("BILL", "DEED") == ["BILL", "DEED"]


def test_a_damaged_cache_is_made_again(start, tmp_path):
    start("BILL", "DEED")
    (kept,) = (tmp_path / "cache").iterdir()
    whole = kept.read_bytes()
    kept.write_bytes(whole[:1000])

    assert start("BILL", "DEED") == ["BILL", "DEED"]
    assert kept.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_done_without(start, tmp_path, caplog):
    (tmp_path / "cache").write_text("not a folder")
    assert start("BILL", "DEED") == ["BILL", "DEED"]
    assert "Set CASEWRIGHT_CACHE" in caplog.text


def test_a_later_start_does_not_load_scikit_learn():
    type_classifier()
    program = (
        "import sys; from casewright_documents.training import type_classifier;"
        "type_classifier().scores('Invoice'); sys.exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
