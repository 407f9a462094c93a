from datetime import date

import pytest

from casewright_contracts.documents import Page
from casewright_documents.fields import read_fields
from casewright_documents.fields.mrz import read_mrz
from casewright_documents.matching import find_name

pytestmark = pytest.mark.quick


def digit(field):
    values = [0 if each == "<" else int(each, 36) for each in field]
    return field + str(sum(v * (7, 3, 1)[at % 3] for at, v in enumerate(values)) % 10)


NUMBER, BORN, ENDS = digit("X4471820<"), digit("800302"), digit("310114")
PASSPORT = f"{'P<UTOMUELLER<<EDDA<MARIE':<<44}\n{NUMBER}UTO{BORN}F{ENDS}{'<' * 14}04"
CARD = f"I<UTO{NUMBER:<<25}\n{BORN}F{ENDS}UTO{'<' * 11}6\n{'MUELLER<<EDDA<MARIE':<<30}"


def pages(text):
    return [Page(number=1, text=text)]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (PASSPORT, "passport"),
        (PASSPORT.replace("310114", "31O1 14").replace("<<<<", "««"), "passport"),
        (CARD, "card"),
        (CARD.replace("I<", "AR"), "card"),
    ],
)
def test_a_zone_gives_its_holder_number_and_expiry(text, kind):
    zone = read_mrz(pages(text))
    assert (zone.kind, zone.name, zone.number) == (kind, "EDDA MARIE MUELLER", "X4471820")
    assert zone.expires == date(2031, 1, 14)
    assert find_name("Edda Müller", pages(text)).quote in text
    assert not find_name("Udo Müller", pages(text))


@pytest.mark.parametrize(
    "text",
    [
        "CRFRAAB123CD4VF1RFB00X5512345671203055VP<<<<\nCI<<RENAULT<<<<<<<CLIO<<<<<<<<<2012AB1234578",
        PASSPORT.replace("P<UTO", "V<UTO"),
        "<<<<<<<<<< SPECIAL<<OFFER >>>>>>>>>>",
    ],
)
def test_look_alikes_are_no_zone(text):
    assert read_mrz(pages(text)) is None


@pytest.mark.parametrize(
    ("text", "expires"),
    [
        (PASSPORT, "2031-01-14"),
        (PASSPORT.replace("310114", "370114"), None),
        (f"Date of expiry 14 JAN 2021\n{PASSPORT}", None),
    ],
)
def test_an_expiry_needs_its_check_digit_and_no_other_printed_date(text, expires):
    found = read_fields(pages(text), "IDENTITY_DOCUMENT").get("expires")
    assert (found and found.value) == expires
