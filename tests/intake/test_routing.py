import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from casewright_intake import routing
from casewright_intake.embeddings import MODEL_VARIABLE, embedder
from tests.support.needs import missing

EXAMPLES = [
    ("Where is my parcel?", "delivery"),
    ("My parcel has not arrived", "delivery"),
    ("The delivery is late", "delivery"),
    ("I was charged twice", "money"),
    ("Please send me an invoice", "money"),
    ("There is a wrong charge on my card", "money"),
    ("The app crashes when I open it", "fault"),
    ("The website shows an error", "fault"),
    ("The login page is broken", "fault"),
]


@pytest.fixture
def with_model(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv(MODEL_VARIABLE, raising=False)
    if not embedder():
        missing("The embedding model cannot be had here.")


@pytest.fixture(params=["embeddings", "n-grams alone"])
def either_way(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> None:
    if request.param == "embeddings":
        request.getfixturevalue("with_model")
    else:
        monkeypatch.setenv(MODEL_VARIABLE, "none")


def taught(examples: list[tuple[str, str]]) -> routing.Classifier:
    return routing.Classifier.load(routing.train(examples))


@pytest.mark.usefixtures("either_way")
class TestWithOrWithoutAModel:
    def test_new_wording_is_routed(self) -> None:
        classifier = taught(EXAMPLES)
        assert classifier.labels == ("delivery", "fault", "money")
        assert classifier.classify("my parcel is late").label == "delivery"
        assert classifier.classify("You charged my card twice!").label == "money"
        assert classifier.classify("the websit crashes " * 50_000).label == "fault"

    @pytest.mark.parametrize(
        "text",
        ["", " ?! ", "\ud800", "我的包裹在哪里", "Volcanoes erupt", "¿Dónde está mi pedido?"],
    )
    def test_strange_text_is_unsure(self, text: str) -> None:
        guess = taught(EXAMPLES).classify(text)
        assert (guess.label, guess.confidence) == (None, 0)

    def test_one_example_a_route_is_enough(self) -> None:
        assert taught(EXAMPLES[::3]).classify("charged twice again").label == "money"

    def test_a_single_route_does_not_take_everything(self) -> None:
        classifier = taught(EXAMPLES[:1])
        assert classifier.classify("where is the parcel").label == "delivery"
        assert classifier.classify("Volcanoes erupt").label is None

    def test_contradicting_examples_leave_it_unsure(self) -> None:
        assert (
            taught([("it is late", "a"), ("it is late", "b")]).classify("it is late").label is None
        )

    def test_order_of_examples_changes_nothing(self) -> None:
        assert routing.train(EXAMPLES) == routing.train(EXAMPLES[::-1])
        assert routing.fingerprint(EXAMPLES) == routing.fingerprint(EXAMPLES[::-1])
        assert routing.fingerprint(EXAMPLES) != routing.fingerprint(EXAMPLES[1:])

    def test_threads_share_a_classifier(self) -> None:
        classify, texts = taught(EXAMPLES).classify, [text for text, _ in EXAMPLES] * 4
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(classify, texts)) == list(map(classify, texts))


@pytest.mark.usefixtures("with_model")
def test_embeddings_route_a_paraphrase() -> None:
    assert taught(EXAMPLES).classify("Still waiting for my package").label == "delivery"


@pytest.mark.usefixtures("with_model")
def test_a_router_is_bound_to_its_model(monkeypatch: pytest.MonkeyPatch) -> None:
    key, data = routing.fingerprint(EXAMPLES), routing.train(EXAMPLES)
    monkeypatch.setenv(MODEL_VARIABLE, "none")
    assert routing.fingerprint(EXAMPLES) != key
    with pytest.raises(ValueError, match=MODEL_VARIABLE):
        routing.Classifier.load(data)


def test_rare_routes_survive_sampling(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv(MODEL_VARIABLE, "none")
    monkeypatch.setattr(routing, "EXAMPLES_MAX", 10)
    many = [(f"parcel {number} is late", "delivery") for number in range(200)]
    assert taught([*many, EXAMPLES[3]]).classify("charged twice").label == "money"


def test_left_out_scores_equal_those_of_training_without_the_example() -> None:
    points = np.random.default_rng(0).random((6, 4), np.float32)
    kernel, targets = points @ points.T, np.eye(2, dtype=np.float32)[[0, 1] * 3]
    _, left_out = routing._solve(kernel.copy(), targets)
    weights, _ = routing._solve(kernel[1:, 1:].copy(), targets[1:])
    assert left_out[0] == pytest.approx(kernel[0, 1:] @ weights, abs=1e-4)


@pytest.mark.parametrize("examples", [[], [("", "a")], [("?", "a")], [("text", " ")]])
def test_useless_examples_are_refused(examples: list[tuple[str, str]]) -> None:
    with pytest.raises(ValueError, match="No example"):
        routing.train(examples)


def test_swapped_columns_are_refused() -> None:
    with pytest.raises(ValueError, match="swapped"):
        routing.train([("money", f"ticket {number}") for number in range(2000)])


def test_damaged_data_is_refused() -> None:
    with pytest.raises(ValueError, match="damaged"):
        routing.Classifier.load(b"not a router")


def test_importing_loads_no_heavy_library() -> None:
    code = (
        "import sys, casewright_intake.routing, casewright_intake.search;"
        "assert not {'scipy', 'sklearn', 'onnxruntime'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
