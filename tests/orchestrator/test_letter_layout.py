"""A letter's HTML, and the place of its upload link."""

import pytest

from casewright_contracts.effects import FinishedMail
from casewright_orchestrator.core.letter_html import as_html
from casewright_orchestrator.core.letter_signature import above_signature

pytestmark = pytest.mark.quick


def html(body, of_the_case=""):
    page = as_html(FinishedMail(to="a@example.org", subject="S", body=body), of_the_case)
    return page.partition('anywhere">')[2].partition("</div>")[0].replace("\n", "")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("A\r\nb\r\n\r\nC\n", "<p>A<br>b</p><p>C</p>"),
        (
            "Send:\n- A\n  Why\n- B\nSoon",
            "<p>Send:</p><ul><li>A<br>Why</li><li>B</li></ul><p>Soon</p>",
        ),
        ("<script>x</script> &amp;", "<p>&lt;script&gt;x&lt;/script&gt; &amp;amp;</p>"),
        ("*Now*, 2 * 3 * 4, **** 12", "<p><strong>Now</strong>, 2 * 3 * 4, **** 12</p>"),
        (
            '(https://x.org/?a&b"c)',
            '<p>(<a href="https://x.org/?a&amp;b">https://x.org/?a&amp;b</a>"c)</p>',
        ),
        ("javascript://alert(1)", "<p>javascript://alert(1)</p>"),
    ],
)
def test_the_html_says_what_the_text_says(body, expected):
    assert html(body) == expected


def test_a_cases_own_words_are_neither_linked_nor_bold():
    name = "*Ada* https://elsewhere.example"
    assert html(f"Dear {name},", f'{{"claimant":"{name}"}}') == f"<p>Dear {name},</p>"


@pytest.mark.parametrize(
    ("text", "signature"),
    [
        ("Thank you.", "Kind regards,\nThe desk"),
        ("Danke.", "Mit freundlichen Grüßen\n\nA. Weber\n\nSitz: Kiel, HRB 1"),
        (
            "Merci.",
            "Veuillez agréer, Madame, Monsieur, l'expression de nos sentiments.\n\nLe service",
        ),
        ("Gracias.", "Reciba un cordial saludo,\nAna"),
        ("Thank you.", "Harbour Mutual\n1 North Quay"),
        ("Reply to this message with a clear scan of every page, and we will do the rest.", ""),
        ("", ""),
    ],
)
def test_the_link_stands_below_the_list_and_above_the_signature(text, signature):
    before = f"Grüß Gott,\n\n- ID\n  Too old.\n\n{text}".strip()
    expected = f"{before}\n\nLINK\n\n{signature}".strip() + "\n"
    assert above_signature(f"{before}\n\n{signature}\n", "LINK") == expected
