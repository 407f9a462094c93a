import numpy as np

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
