"""What is made of a mail before any case is looked up."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casewright_intake.mail.contents import read_contents, refusal_of
from casewright_intake.mail.cover_notes import is_cover_note
from casewright_intake.mail.envelopes import read_envelope
from tests.support.mails import mail, picture, report

pytestmark = pytest.mark.quick

NAMES = ["Daniel Okafor", "C-102", "- Harbour master report", "No-claims certificate"]
SMALL_PRINT = (
    "This email and any attachments are confidential and intended solely for the addressee.\n"
    "If you are not the addressee, do not copy it, and delete it."
)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Please find attached the harbour master report for C-102.",
        "Hi Ms Brown,\n\nHere you go!\n\nThanks, Dan",
        "Attached as requested. Let me know if you need anything else.\n\nSent from my iPhone",
        "See attached.\nDan",
        "Both docs attatched 👍\nDaniel Okafor\nPiano tuition, 14 Alder Row",
        "Attached.\n\nKind regards,\nD. Okafor\nHead of Sales | Acme Ltd\ntel +44 20 7946 0000",
        f"Report no. 4471 attached.\n\nRegards\nDaniel\n\n{SMALL_PRINT}",
        "Sehr geehrte Damen und Herren,\nanbei der Polizeibericht.\nMit freundlichen Grüßen\nD. O.",
        "Bonjour,\nVeuillez trouver ci-joint le constat.\nCordialement,\nDaniel",
        "Buenos días:\nLes adjunto el atestado solicitado.\nUn saludo,\nDaniel",
    ],
)
def test_a_cover_note_needs_nobody(text):
    assert is_cover_note(text, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "I withdraw. Please stop writing",
        "Attached. The rest will follow next week.",
        "Attached. Is that all?",
        "No report attached",
        "Attached.\n\nRegards,\nDaniel\n\nPS I Have Moved",
        "Attached.\n\nRegards,\nDaniel\nplease pay into another account",
        "Attached.\n--\nSTOP",
        "Dear Sir, Daniel has died.",
        f"Attached. My solicitor will be in touch.\n{SMALL_PRINT}",
        "Anbei der Bericht. Ich ziehe meinen Antrag zurück.",
        "Ci-joint. Je renonce à ma demande.",
        "Adjunto. No quiero seguir.",
        "W załączniku. Rezygnuję.",
        "我要撤回申请",
    ],
)
def test_any_other_words_go_to_a_person(text):
    assert not is_cover_note(text, NAMES)


@pytest.mark.parametrize(
    "quotation",
    [
        "On 3 May 2026, The Desk <desk@example.org> wrote:\n> We still need it.",
        "Am 03.05.2026 um 10:00 schrieb The Desk:\n> We still need it.",
        "Le 3 mai 2026, The Desk a écrit\u00a0:\n> We still need it.",
        "-----Original Message-----\nFrom: The Desk\n\nWe still need it.",
        "Von: The Desk <desk@example.org>\nGesendet: Montag\n\nWe still need it.",
        "De\u00a0: The Desk\nEnvoyé\u00a0: lundi\n\nWe still need it.",
        "Sent: Monday\nFrom: The Desk\n\nWe still need it.",
        "De: The Desk\nEnviado el: lunes\n\nWe still need it.",
    ],
)
def test_the_quoted_letter_is_not_the_customers_words(quotation):
    contents = read_contents(mail(f"Attached.\n\n{quotation}"), False)
    assert contents.words == "Attached."
    assert "We still need it." in contents.quoted


def test_words_below_the_quotation_are_the_customers():
    text = "On 3 May 2026, The Desk wrote:\n> We still need it.\n\nI withdraw."
    html = "<div>On 3 May, The Desk wrote:</div><blockquote>We need it.</blockquote><p>I withdraw."
    for each in (mail(text), mail("", html=html), mail("", html="<b>I withdraw.</b>")):
        assert read_contents(each, False).words == "I withdraw."


def test_a_space_after_a_header_changes_nothing():
    padded = mail("", ("a.txt", b"Report")).replace(b"base64\n", b"base64  \n")
    assert read_contents(padded, False).files[0].content == b"Report"


def test_a_logo_is_told_from_a_pasted_photo():
    files = [("image001.png", picture(200, 60)), ("image002.png", picture(1200, 900))]
    contents = read_contents(mail("", *files, ("small.png", picture(200, 60))), False)
    assert [file.logo for file in contents.files] == [True, False, False]


@pytest.mark.parametrize(
    ("headers", "kind"),
    [
        ({}, "written"),
        ({"Auto_Submitted": "no"}, "written"),
        ({"subject": "Out of office setting does not work"}, "written"),
        ({"subject": "Re: Automatic reply: your claim"}, "written"),
        ({"Precedence": "list", "List_Post": "<mailto:a@b.c>", "List_Unsubscribe": "x"}, "written"),
        ({"Auto_Submitted": "Auto-Replied"}, "automatic_reply"),
        ({"X_Autoreply": "yes"}, "automatic_reply"),
        ({"subject": "Réponse automatique : votre dossier"}, "automatic_reply"),
        ({"Auto_Submitted": "auto-generated"}, "machine"),
        ({"sender": "no-reply@example.com"}, "machine"),
        ({"sender": "postmaster@example.com"}, "bounce"),
    ],
)
def test_who_wrote_it(headers, kind):
    assert read_envelope(mail(**headers)).kind == kind


@pytest.mark.parametrize(
    ("header", "sender", "forged"),
    [
        (b"From: Okafor, Daniel <Dan@Example.com>", "dan@example.com", False),
        (b'From: "zoe@example.com" <eve@example.net>', "eve@example.net", False),
        (b"From: =?utf-8?q?zoe=40example=2Ecom?= <eve@example.net>", "eve@example.net", False),
        (b"From: zoe@example.com, eve@example.net", "zoe@example.com", True),
        (b"From: zoe@example.com\nFrom: eve@example.net", "zoe@example.com", True),
        (b"Authentication-Results: mx; dmarc=fail\nFrom: zoe@example.com", "zoe@example.com", True),
    ],
)
def test_the_sender_is_the_address_and_not_its_name(header, sender, forged):
    envelope = read_envelope(header + b"\n\nHello")
    assert (envelope.sender, envelope.forged) == (sender, forged)


def test_a_mail_is_the_same_by_whichever_way_it_comes():
    sent = mail("Hello\nthere")
    relayed = b"Received: by mx\r\n" + sent.replace(b"\n", b"\r\n")
    other_words = sent.replace(b"there", b"again")
    ids = [read_envelope(each).mail_id for each in (sent, relayed, other_words)]
    assert ids[0] == ids[1] != ids[2]


def test_only_a_lasting_failure_is_a_bounce():
    failure = read_contents(report("<a@b>"), True).failure
    assert ("<a@b>" in failure.message_ids, failure.status) == (True, "5.1.1")
    assert failure.recipients == ("zoe@example.com",)
    for action in ("delayed", "delivered"):
        assert read_contents(report("<a@b>", action, "4.4.1"), True).failure is None


def test_a_mail_of_too_many_parts_is_refused_unparsed():
    nested = b"".join(
        b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(60)
    )
    many = b"Content-Type: multipart/mixed; boundary=b\n" + b"\n--b\n\nx" * 1001
    assert "nests more than 50" in refusal_of(b"From: a@b.c\n" + nested)
    assert "more than 1,000 parts" in refusal_of(many)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, 400), st.binary(max_size=40))
def test_whatever_the_damage_the_result_can_be_stored(at, junk):
    sound = (
        b"From: Zo\xc3\xab <z@b.c>\nSubject: =?utf-8?q?Hi?=\nMessage-ID: <1@b>\n" + b"X: y\n" * 5
    )
    damaged = (sound + b"\nHello")[:at] + junk + (sound + b"\nHello")[at:]
    envelope, contents = read_envelope(damaged), read_contents(damaged, False)
    stored = f"{envelope.sender}{envelope.sender_name}{envelope.subject}{contents.words}"
    assert b"\0" not in stored.encode()


@pytest.mark.parametrize(
    ("sender", "headers", "answered_at"),
    [
        ("no-reply@shop.example", {}, "nora@example.com"),
        ("noreply@shop.example", {"Auto_Submitted": "auto-generated"}, "nora@example.com"),
        ("nora@work.example", {}, "nora@example.com"),
        ("nora@example.com", {}, None),
        ("robot@shop.example", {"Auto_Submitted": "auto-generated"}, None),
        ("no-reply@shop.example", {"Auto_Submitted": "auto-replied"}, None),
        ("no-reply@shop.example", {"Precedence": "bulk"}, None),
        ("no-reply@shop.example", {"List_Unsubscribe": "<mailto:off@shop.example>"}, None),
        ("no-reply@shop.example", {"Reply_To": "do-not-reply@shop.example"}, None),
        ("no-reply@shop.example", {"Reply_To": "a@example.com, b@example.com"}, None),
        ("no-reply@shop.example", {"Reply_To": "Nora"}, None),
        ("zoe@example.com", {"Reply_To": "Desk@example.org"}, None),
        ("zoe@example.com", {"List_Post": "<mailto:nora@example.com>"}, None),
    ],
)
def test_reply_to_counts_only_where_a_person_awaits_the_answer(sender, headers, answered_at):
    content = mail(sender=sender, **{"Reply_To": "Nora <Nora@example.com>", **headers})
    assert read_envelope(content).reply_to == answered_at
