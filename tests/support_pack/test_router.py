"""A desk's own routes."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from casewright_intake.embeddings import MODEL_VARIABLE, embedder
from casewright_support.tools import learning, router, router_format_1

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


@pytest.fixture(params=["embeddings", "words alone"])
def either_way(request, monkeypatch):
    if request.param == "embeddings":
        assert embedder()
    else:
        monkeypatch.setenv(MODEL_VARIABLE, "none")


def route(examples, text):
    guess = router.OwnRouter.load(router.train(examples)).guess(text)
    return guess.best if guess.sure else None


@pytest.mark.usefixtures("either_way")
class TestWithOrWithoutAModel:
    def test_new_wording_is_routed(self):
        assert route(EXAMPLES, "my parcel is late") == "delivery"
        assert route(EXAMPLES, "You charged my card twice!") == "money"
        assert route(EXAMPLES, "the websit crashes " * 50_000) == "fault"

    @pytest.mark.parametrize(
        "text",
        ["", " ?! ", "\ud800", "我的包裹在哪里", "Volcanoes erupt", "¿Dónde está mi pedido?"],
    )
    def test_strange_text_is_unsure(self, text):
        assert route(EXAMPLES, text) is None

    @pytest.mark.parametrize("examples", [EXAMPLES[::3], EXAMPLES[:6:3]])
    def test_one_example_a_route_is_enough(self, examples):
        assert route(examples, "charged twice again") == "money"

    def test_contradicting_examples_leave_it_unsure(self):
        assert route([("it is late", "a"), ("it is late", "b")], "it is late") is None

    def test_order_of_examples_changes_nothing(self):
        assert router.train(EXAMPLES) == router.train(EXAMPLES[::-1])
        assert learning.key_of(EXAMPLES) == learning.key_of(EXAMPLES[::-1])
        assert learning.key_of(EXAMPLES) != learning.key_of(EXAMPLES[1:])

    def test_threads_share_a_router(self):
        guess = router.OwnRouter.load(router.train(EXAMPLES)).guess
        texts = [text for text, _ in EXAMPLES] * 4
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(guess, texts)) == list(map(guess, texts))

    def test_a_router_of_format_1_is_learnt_again(self):
        stored = Path(__file__).with_name("router-format-1.zip").read_bytes()
        examples = router_format_1.relearn(stored).examples
        assert len(examples) == 12
        assert ("what is the fee for a debit card", "fees") in examples
        assert ("i have lost my new card", "lost") in examples
        guess = router.OwnRouter.load(stored).guess("They blocked my card")
        assert (guess.best, guess.sure) == ("blocked", True)


def test_embeddings_route_a_paraphrase():
    assert route(EXAMPLES, "Still waiting for my package") == "delivery"


def test_a_router_is_bound_to_its_model(monkeypatch):
    key, data = learning.key_of(EXAMPLES), router.train(EXAMPLES)
    monkeypatch.setenv(MODEL_VARIABLE, "none")
    assert learning.key_of(EXAMPLES) != key
    with pytest.raises(ValueError, match=MODEL_VARIABLE):
        router.OwnRouter.load(data)


def test_rare_routes_survive_sampling():
    many = [(f"parcel {number} is late", "delivery") for number in range(200)]
    chosen = learning.usable([*many, EXAMPLES[3]], 10)
    assert (len(chosen), EXAMPLES[3] in chosen) == (10, True)


@pytest.mark.parametrize("examples", [[], [("", "a"), ("?", "b")], EXAMPLES[:3]])
def test_useless_examples_are_refused(examples):
    with pytest.raises(ValueError, match="Fewer than two routes"):
        router.train(examples)


def test_damaged_data_is_refused():
    with pytest.raises(ValueError, match="damaged"):
        learning.Learnt.load(b"not a router")


def test_loading_the_packs_imports_no_heavy_library():
    code = (
        "import sys, casewright_claims.tools, casewright_support.tools;"
        "assert not {'scipy', 'sklearn', 'onnxruntime'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
