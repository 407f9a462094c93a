"""One language throughout a letter, and its placeholders."""

import asyncio
from string import Formatter

import pytest

from casewright_approval.uploads import phrases as page_phrases
from casewright_claims.logic import phrases
from casewright_claims.rules import RULES
from casewright_claims.tools import TOOLS
from casewright_contracts.effects import Mail
from casewright_contracts.errors import BadInput
from casewright_contracts.languages import LANGUAGES, Words, language_named
from casewright_contracts.rules import CannotAct
from casewright_documents import reasons
from casewright_testing import Rehearsal, ScriptedModel, call
from tests.claims.memory_desk import _Scope
from tests.claims.test_checks import (
    ID,
    MISSING,
    REPORT,
    SLIPS,
    desk,
    folder,
    passport,
    slip,
)

OWN = "Subject: Your claim\n\nDear {name}, please send us these:\n{missing_documents}\nThank you"
GERMAN = (
    "Betreff: Ihr Schaden\n\nGuten Tag {name},\nbitte senden Sie uns zum {date} noch:\n"
    "{missing_documents}\nMit freundlichen Grüßen"
)
PHOTOS = "{code: PHOTOS, name: Photos of the damage}"
EXPIRED = passport(expires="1 May 2021")


def result(required=ID, *texts, files=None, **fields):
    return desk(required, *texts, also=files, **fields).result("K-7001")


def body(*given, **more):
    return result(*given, **more).draft_notification.body


def filled(placeholder, **fields):
    notice = f"Subject: S\n\n{placeholder}\n{{missing_documents}}"
    files = {"notice.txt": notice, "desk.yaml": f"language: {fields.pop('speaks', 'en')}"}
    return body(files=files, **fields).partition("\n")[0]


@pytest.mark.parametrize(
    ("language", "said"),
    [
        (
            "de",
            [
                "Guten Tag Noemi Castellano,",
                "Schaden vom 14. November 2031.",
                "- Lichtbildausweis\n  Das eingereichte Dokument (Reisepass) ist am 1. Mai 2021",
                "Es fehlt noch der Nachweis für September 2031.",
                "Erinnerung: Ihr Schadenfall K-7001",
            ],
        ),
        (
            "fr",
            [
                "sinistre du 14 novembre 2031.",
                "Le document envoyé (passeport) a expiré le 1er mai 2021.",
                "- Bulletins de salaire\n  Il nous faut 2 justificatifs différents",
                "Rappel : Votre sinistre K-7001",
            ],
        ),
        (
            "es",
            [
                "siniestro del 14 de noviembre de 2031.",
                "(pasaporte) caducó el 1 de mayo de 2021.",
                "que cubra septiembre de 2031.",
                "Recordatorio: Su siniestro K-7001",
            ],
        ),
    ],
)
def test_a_letter_its_reasons_and_its_reminder_are_in_the_cases_language(language, said):
    found, seen = desk(f"{ID}, {SLIPS}", EXPIRED, slip(10), language=language).run("K-7001")
    follow_up = RULES.follow_up(found, seen)
    text = f"{follow_up.reminder.subject}\n{follow_up.reminder.body}"
    assert [each for each in said if each not in text] == []
    assert not {"the", "you", "your", "we", "and", "of"} & set(text.casefold().split())
    assert follow_up.language == language
    assert follow_up.awaited == ("Photo ID", "Pay slips")
    assert "expired on 1 May 2021" in found.checklist[0].reason


def test_the_same_things_in_another_language_are_the_same_request():
    english, german = (desk(ID, EXPIRED, language=each).run("K-7001") for each in ("en", "de"))
    assert RULES.follow_up(*german).request == RULES.follow_up(*english).request


@pytest.mark.parametrize("mode", ["team", "agent"])
def test_every_planner_writes_that_letter(mode):
    model = ScriptedModel(call("conclude"))
    files = {"notice.fr.txt": "Objet : {amount} €\n\n{missing_documents}"}
    rehearsal = Rehearsal("casewright_claims", folder(ID, EXPIRED, also=files, language="fr"))
    played = rehearsal.investigate("K-7001", mode=mode, model=model if mode == "agent" else None)
    draft = played.run.result.draft_notification
    assert (played.refusals, draft.subject) == ([], "1 200 €")
    assert draft == result(ID, EXPIRED, files=files, language="fr").draft_notification
    assert mode == "agent" or "does not ask for" not in played.run.result.team.model_dump_json()


@pytest.mark.parametrize("written", ["de", "DE", "de-CH", "de_AT", "Deutsch", "German", "alemán"])
def test_a_language_is_known_by_its_usual_names(written):
    assert language_named(written) == "de"


def test_a_case_that_names_no_language_gets_the_desks():
    files = {"desk.yaml": "language: Español\nname: Seguros del Puerto"}
    assert body(files=files).endswith("Atentamente,\nSeguros del Puerto\n")
    assert body(files=files, Sprache="Englisch").endswith("Kind regards,\nSeguros del Puerto\n")
    with pytest.raises(BadInput, match=r"line 1: `language` takes en \(English\), de"):
        body(files={"desk.yaml": "language: it"})


def test_a_desk_that_names_no_language_writes_in_that_of_its_letter():
    assert "zum 14. November 2031 noch:\n- Lichtbildausweis" in body(files={"notice.txt": GERMAN})


@pytest.mark.parametrize(
    ("required", "files", "language", "why"),
    [
        (ID, {}, "Polski", "letters come only in English, German, French and Spanish"),
        (ID, {"notice.txt": OWN}, "de", "no letter of its own in German (notice.de.txt)"),
        (f"{ID}, {PHOTOS}", {}, "de", "no German name for 'Photos of the damage'"),
        (ID.replace("ID}", "ID with a stamp}"), {}, "fr", "no French name"),
    ],
)
def test_a_letter_that_cannot_be_whole_in_a_language_is_in_the_desks(
    required, files, language, why
):
    held = desk(required, EXPIRED, also=files, language=language)
    found = held.result("K-7001")
    assert found.draft_notification == result(required, EXPIRED, files=files).draft_notification
    assert why in found.decision.explanation
    assert any(why in each and "K-7001" in each for each in held.imported.warnings)
    assert asyncio.run(TOOLS.filing.feedback(_Scope(held, "K-7001"))).language == "en"


def test_a_desk_gives_its_own_letter_and_names_in_each_language():
    photos = PHOTOS.replace("}", ", names: {de: Fotos vom Schaden}}")
    files = {"notice.txt": OWN, "Notice_DE.txt": GERMAN, "notice.it.txt": OWN}
    held = desk(photos, also=files, language="de")
    assert "noch:\n- Fotos vom Schaden\nMit" in held.result("K-7001").draft_notification.body
    assert [each.partition(":")[0] for each in held.imported.warnings] == [
        "notice.it.txt is left out"
    ]
    with pytest.raises(BadInput, match="`names` takes one name"):
        desk(PHOTOS.replace("}", ", names: {it: Foto}}"))


@pytest.mark.parametrize(
    ("settings", "subject"),
    [
        ("case_noun: application", "Ihr Antrag K-7001"),
        ("case_noun: request", "Ihre Anfrage K-7001"),
        ("case_noun: tenancy", "Ihr Vorgang K-7001"),
        ("case_noun: Bewerbung\nlanguage: de", "Ihre Bewerbung K-7001"),
    ],
)
def test_the_desks_word_for_a_case_is_translated_or_left_neutral(settings, subject):
    draft = result(files={"desk.yaml": settings}, language="de").draft_notification
    assert draft.subject.startswith(subject)


def test_an_edit_must_keep_the_names_that_the_letter_has():
    found, seen = desk(f"{ID}, {REPORT}", passport(), language="de").run("K-7001")

    def objections(text):
        return list(RULES.check_edit(Mail(to="a@b.org", subject="S", body=text), found, seen))

    assert objections("Bitte senden Sie den Polizeibericht.") == []
    assert "'Polizeibericht'" in objections("Police report")[0]
    assert "not missing" in objections("- Polizeibericht\n- Lichtbildausweis")[0]


def test_feedback_on_files_is_in_the_letters_language():
    held = desk(f"{ID}, {SLIPS}", EXPIRED, slip(10), language="es")
    told = asyncio.run(TOOLS.filing.feedback(_Scope(held, "K-7001")))
    assert (told.language, told.case_noun) == ("es", "siniestro")
    assert [each.name for each in told.needed] == ["Documento de identidad con foto", "Nóminas"]
    assert "caducó el 1 de mayo de 2021" in told.needed[0].request
    assert "Aceptado como: Nóminas." in [note for f in told.files.values() for note in f.notes]


@pytest.mark.parametrize("module", [phrases, reasons, page_phrases])
def test_no_translation_is_blank_or_has_a_value_that_the_english_lacks(module):
    found = [each for each in vars(module).values() if isinstance(each, Words | dict)]
    found = [w for each in found for w in (each.values() if isinstance(each, dict) else [each])]
    for words in (each for each in found if isinstance(each, Words)):
        values = [{name for _, name, *_ in Formatter().parse(words[to])} for to in LANGUAGES]
        assert all(map(words.__getitem__, LANGUAGES))
        assert set().union(*values) - {None, "your"} <= values[0], words


@pytest.mark.parametrize(
    ("placeholder", "fields", "text"),
    [
        ("{amount}", {"amount": "12500.5"}, "12,500.50"),
        ("{amount}", {"amount": "12500.5", "speaks": "de"}, "12.500,50"),
        ("{amount}", {"amount": "EUR 950"}, "EUR 950"),
        ("{Policy Number}", {"Policy number": "0012500"}, "0012500"),
        ("{due}", {"due": "2032-01-05", "speaks": "es"}, "5 de enero de 2032"),
        ("{handler}, {email}", {"handler": "{amount}"}, "{amount}, n@example.com"),
        ("{handler|our team}{reference|}", {"handler": "", "insured_ref": ""}, "our team"),
    ],
)
def test_any_field_is_a_placeholder(placeholder, fields, text):
    assert filled(placeholder, **fields) == text


@pytest.mark.parametrize(
    ("placeholder", "says"),
    [("{ammount}", "line 3: .* Did you mean {amount}"), ("{desk_name}", "a `name` first")],
)
def test_an_unknown_placeholder_is_refused(placeholder, says):
    with pytest.raises(BadInput, match=says):
        filled(placeholder)


def test_a_blank_field_gives_no_letter_until_a_ruling_fills_it():
    notice = "Subject: S\n\nAsk {Case handler}.\n{missing_documents}"
    held = desk(ID, also={"notice.txt": notice}, case_handler="")
    found, seen = held.run("K-7001")
    assert (found.decision.code, found.draft_notification) == (MISSING, None)
    assert "Photo ID. No letter was drafted: it needs Case handler" in found.decision.explanation
    assert "none is drafted for K-7001" in held.imported.warnings[0]
    with pytest.raises(CannotAct, match="needs Case handler"):
        RULES.effects(found, seen)
    offered = asyncio.run(TOOLS.rulebook.choices(_Scope(held, "K-7001"))).fields
    assert [each.name for each in offered if each.needed] == ["case_handler"]

    held.rule("set_field", "K-7001", field="case_handler", value="Kim")
    assert held.result("K-7001").draft_notification.body.startswith("Ask Kim.")


@pytest.mark.parametrize(
    ("written", "text", "lost"),
    [
        ("Hi <b>{name}</b>,\n\nsee <desk@x.org>", "Hi *Noemi Castellano*,\n\nsee <desk@x.org>", ""),
        ("<p>One\ntwo</p>\n<p>Tom &amp; Co<br>\nQuay 1</p>", "One two\n\nTom & Co\nQuay 1", ""),
        ('<a href="https://x.org/faq">Help</a>', "Help (https://x.org/faq)", ""),
        ("<h1>Hi</h1><ol><li>a</li><li>b</li></ol>", "*Hi*\n\n1. a\n2. b", ""),
        ("<style>p {color: red}</style><img src='x.png'><i>Hi</i>", "Hi", "add logo.png"),
        ("<p>&lt;b&gt; means bold</p>", "<b> means bold", ""),
        ("a < b & c > d", "a < b & c > d", ""),
    ],
)
def test_html_in_a_desks_letter_becomes_its_text(written, text, lost):
    held = desk(ID, also={"notice.txt": f"Subject: S\n\n{written}\n\n{{missing_documents}}"})
    assert held.result("K-7001").draft_notification.body == f"{text}\n\n- Photo ID\n"
    assert [lost in each for each in held.imported.warnings] == [True] * bool(lost)
    kept = {"notice.txt": held.imported.settings["notice.txt"]}
    assert desk(ID, also=kept).imported.records == held.imported.records
