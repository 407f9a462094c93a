from concurrent.futures import ThreadPoolExecutor

import numpy as np

from casewright_intake.embeddings import MODEL_VARIABLE, embedder


def test_texts_of_like_meaning_are_nearer(model):
    parcel, delivery, soup = model.embed(
        ["Where is my parcel?", "My delivery is late", "Leek soup"]
    )
    assert parcel @ delivery > parcel @ soup
    assert np.isclose(parcel @ parcel, 1)


def test_a_vector_depends_on_neither_its_batch_nor_its_thread(model):
    texts = ["short", "a much longer text " * 500, "", "\ud800"]
    with ThreadPoolExecutor(4) as pool:
        alone = [rows[0] for rows in pool.map(lambda text: model.embed([text]), texts)]
    assert np.array_equal(model.embed(texts), alone)
    assert model.embed([]).shape == (0, model.dimensions)


def test_the_model_can_be_turned_off():
    assert embedder() is None


def test_a_missing_model_gives_one_warning(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv(MODEL_VARIABLE, str(tmp_path))
    assert embedder() is None
    assert embedder() is None
    assert caplog.text.count("embedding_model_unavailable") == 1
