import pytest

from casewright_intake.embeddings import MODEL_VARIABLE, embedder
from tests.support.needs import missing


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setenv(MODEL_VARIABLE, "none")


@pytest.fixture
def model(no_model, monkeypatch):
    monkeypatch.delenv(MODEL_VARIABLE)
    return embedder() or missing("The embedding model cannot be had here.")
