import pytest

from casewright_contracts.errors import BadInput
from casewright_intake.table_parsing.layout import Layout, parse_layout
from casewright_intake.yaml_files import load_yaml

pytestmark = pytest.mark.quick


def load(text):
    return load_yaml("desk.yaml", text.encode())


def test_scalars_stay_text():
    assert load("[2026.10, no, 007, 2026-01-01, 'null', null, ~, '']") == [
        *("2026.10", "no", "007", "2026-01-01", "null"),
        *(None, None, None),
    ]
    assert load("# nothing\n") is None
    assert load("```yaml\na: 1\n```\n") == {"a": "1"}


def test_any_encoding_and_no_nul():
    assert load_yaml("a.yaml", 'a: "Zoë\\0"'.encode("utf-16")) == {"a": "Zoë"}


def test_anchors_merge_and_mappings_know_their_lines():
    _, second = load("- &base {a: 1, b: 2}\n- <<: *base\n  b: 3\n")
    assert second == {"a": "1", "b": "3"}
    assert (second.line, second.lines["b"]) == (2, 3)


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20)
)
ALIAS_CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "line 3: 'a' is already set on line 1"),
        ("a:\n\tb: 1", "line 2: .*not tabs"),
        ("a: 1\n---\nb: 2", "line 3: a second document"),
        ("a: &a [*a]", "names no anchor"),
        ("[a]: 1", "plain text"),
        pytest.param("[" * 100_000, "levels deep|nesting depth", id="deep"),
        pytest.param(ALIAS_CHAIN, "levels deep", id="chain"),
        pytest.param(ALIAS_BOMB, "too large", id="bomb"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(BadInput, match=message):
        load(text)


def test_layout():
    document = load(
        "columns: {Item ID: SKU}\ndefaults: {v: 1.10}\ndates: DMY\ndecimal: ','\nown: 1"
    )
    assert parse_layout("desk.yaml", document, other_keys=["own"]) == Layout(
        columns={"item_id": "SKU"}, defaults={"v": "1.10"}, dates="dmy", decimal="comma"
    )


def test_a_bad_layout_is_reported_whole():
    document = load("colums: {}\ndates: european\ndefaults:\n  a: [1]\nencoding: hex\n")
    with pytest.raises(BadInput) as caught:
        parse_layout("desk.yaml", document)
    messages = {problem.line: problem.message for problem in caught.value.problems}
    assert sorted(messages) == [1, 2, 4, 5]
    assert "Did you mean `columns`?" in messages[1]
    assert "dmy or mdy" in messages[2]
