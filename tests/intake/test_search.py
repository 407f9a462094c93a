import pytest

from casewright_intake import bundles
from casewright_intake.embeddings import MODEL_VARIABLE, embedder
from casewright_intake.search import search_index
from casewright_intake.search.passages import PASSAGE_MAX, headed_passages
from tests.support.needs import missing

ARTICLES = {
    "returns": "# Returns\n\nYou can return unused items within 45 days of delivery.",
    "brewing": "# Brewing\n## Green tea\nSteep for two minutes.\n## Black tea\nSteep for four.",
    "password": "# Resetting your password\n\nChoose Forgot password on the sign-in page.",
    "warranty": "Kettles are covered against defects for two years.",
}


@pytest.fixture
def with_model(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv(MODEL_VARIABLE, raising=False)
    if not embedder():
        missing("The embedding model cannot be had here.")


@pytest.fixture(params=["embeddings", "words alone"])
def either_way(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> None:
    if request.param == "embeddings":
        request.getfixturevalue("with_model")
    else:
        monkeypatch.setenv(MODEL_VARIABLE, "none")


def hits(query: str, articles: dict[str, str] = ARTICLES, limit: int = 3) -> list[search_index.Hit]:
    return search_index.Index.load(search_index.build(articles)).search(query, limit)


@pytest.mark.usefixtures("either_way")
class TestWithOrWithoutAModel:
    def test_headings_choose_the_passage(self) -> None:
        first, second = hits("How long do I steep black tea?", limit=2)
        assert (first.article, first.passage, first.answers) == ("brewing", "Steep for four.", True)
        assert first.score > second.score

    def test_the_name_stands_in_for_a_title(self) -> None:
        first = hits("Is there a warranty?")[0]
        assert (first.article, first.answers) == ("warranty", True)

    def test_small_talk_does_not_hide_the_question(self) -> None:
        first = hits("Hi! Lovely weather today. How do I reset my password? Thanks, Jo")[0]
        assert (first.article, first.answers) == ("password", True)

    @pytest.mark.parametrize(
        "query",
        ["", "Hello?", "\ud800", "Do you offer a student discount?", "zebra " * 100_000],
        ids=["empty", "greeting", "not unicode", "not covered", "huge"],
    )
    def test_it_abstains(self, query: str) -> None:
        assert not any(hit.answers for hit in hits(query))

    @pytest.mark.parametrize("articles", [{}, {"empty": ""}, {"title": "# Returns"}])
    def test_nothing_to_search(self, articles: dict[str, str]) -> None:
        assert hits("Can I return it?", articles) == []

    def test_order_of_articles_changes_nothing(self) -> None:
        backwards = dict(reversed(ARTICLES.items()))
        assert search_index.build(backwards) == search_index.build(ARTICLES)
        assert search_index.fingerprint(backwards) == search_index.fingerprint(ARTICLES)
        assert search_index.fingerprint({**ARTICLES, "returns": "No."}) != search_index.fingerprint(
            ARTICLES
        )


@pytest.mark.usefixtures("with_model")
def test_embeddings_find_a_paraphrase() -> None:
    first = hits("How long do I have to send something back?")[0]
    assert (first.article, first.answers) == ("returns", True)


def passages_of(markdown: str) -> list[str]:
    return [passage for _, passage in headed_passages(markdown)]


def test_passages_leave_out_what_a_reader_does_not_see() -> None:
    markdown = (
        "\ufeff---\r\nowner: Jo\r\n---\r\nTitle\r\n=====\r\nOne.<!-- draft -->\r\n## B\r\nTwo."
    )
    assert passages_of(markdown) == ["One.", "Two."]


def test_a_comment_in_code_is_no_heading() -> None:
    assert passages_of("```\n# run this\nls\n```") == ["```\n# run this\nls\n```"]


@pytest.mark.parametrize("piece", ["A whole sentence. ", "word ", "字", "- an item\n"])
def test_long_text_is_split_and_none_is_lost(piece: str) -> None:
    passages = passages_of(piece * 1000)
    assert max(map(len, passages)) <= PASSAGE_MAX
    assert "".join("".join(passages).split()) == "".join(piece.split()) * 1000


def test_a_router_is_no_index(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv(MODEL_VARIABLE, "none")
    with pytest.raises(ValueError, match="Expected a search index"):
        search_index.Index.load(bundles.pack("router", bundles.Bundle({}, {}, None)))


@pytest.mark.parametrize(
    ("question", "answered"),
    [
        ("How long does shipping abroad take?", True),
        ("How long does domestic shipping take?", False),
        ("How much does international shipping cost?", False),
    ],
)
def test_an_article_on_the_same_subject_is_not_yet_an_answer(question, answered):
    abroad = "# Shipping abroad\n\nParcels to other countries take 5 to 12 working days."
    (hit,) = search_index.Index.load(search_index.build({"abroad": abroad})).search(question)
    assert hit.answers is answered
