"""Invented types of a desk's own, taught in each way. The texts are model-labelled."""

from itertools import cycle
from typing import NamedTuple

import pytest

from casewright_documents.model import DocumentType
from casewright_documents.reader import read_documents
from tests.recognition.samples import counted, file_of, samples

VALUES = [
    ("Al Roy", "AB12 CDE", "03/01/2026", "4 Elm Close"),
    ("Bo Chan", "XY70 ZZA", "09/02/2026", "18 Mill Road"),
    ("Cy Diaz", "LM20 PQR", "11/02/2026", "2 Bay Street"),
    ("Nora Pike", "KT19 ABX", "20/03/2026", "7 Quarry Way"),
]


class Invented(NamedTuple):
    name: str
    description: str
    form: str
    reworded: str

    def filled(self, index: int) -> str:
        return self.form.format(*VALUES[index]).replace(" / ", "\n")

    def emptied(self, kept: int = 0) -> str:
        lines = self.filled(3).splitlines()
        rest = [line.partition(":")[0] + ": ______" for line in lines[1 + kept :]]
        return "\n".join(lines[: 1 + kept] + rest)

    def taught(self, way: str) -> DocumentType:
        count = {"one example": 1, "three examples": 3}.get(way, 0)
        examples = tuple(file_of(self.filled(index)) for index in range(count))
        told = self.description if way == "description" else ""
        return DocumentType("OWN", (self.name,), told, examples)


TYPES = [
    Invented(
        "Key receipt",
        "A record that a customer handed in the keys of a vehicle, and who received them.",
        "Key Handover Record / Customer: {0} / Registration: {1} / Keys handed in: 2"
        " / Date handed in: {2} / Received by: T. Moss, salvage desk",
        "Vehicle keys received / From customer: Ivo Tan / Car: GH11 JKL / Number of keys: 1"
        " / Taken by: P. Shah on 04/05/2026",
    ),
    Invented(
        "Towing slip",
        "A recovery firm's record of towing a vehicle, with the pick-up place and the yard.",
        "Vehicle Recovery Record / Date: {2} / Vehicle towed: {1} / Pick-up place: {3}"
        " / Yard: Unit 4 / Driver: {0}",
        "Swift Recovery Ltd / Job sheet 5521 14/03/2026 / Vehicle: Ford Focus KT19 ABX"
        " / Collected from: Quarry Road / Towed to: Swift yard, Unit 4 Dock Lane"
        " / Mileage: 12 Truck driver: Joe Lund",
    ),
    Invented(
        "Vehicle registration certificate",
        "The official record of a vehicle's registered keeper, make, model and VIN.",
        "Vehicle Registration Certificate / Registered keeper: {0} / Registration: {1}"
        " / Make: Ford / Model: Focus / VIN: WF0AXX123 / First registered: {2}",
        "Certificate of Registration of a Vehicle / Owner: Ivo Tan / Plate: GH11 JKL"
        " / Make and model: Kia Rio / Chassis number: KNA5521 / Registered on: 04/05/2021",
    ),
    Invented(
        "Witness statement",
        "An account by a bystander of what they saw of the accident, with their name and address.",
        "Witness Statement / Witness name: {0} / Address: {3} / Date: {2}"
        " / What I saw: a van pulled out and struck a blue car.",
        "Eyewitness account / Name: Ivo Tan / Date: 04/05/2026"
        " / I saw a lorry run into a taxi from the bus stop. I do not know either driver.",
    ),
    Invented(
        "Fire brigade report",
        "The fire service's record of attending a fire, with the address, the crew and the cause.",
        "Fire Brigade Report / Date: {2} / Address: {3} / Appliances attending: 2"
        " / Cause of fire: chip pan / Crew commander: {0}",
        "Westmere Fire and Rescue Service / Call-out record 04/05/2026 / Premises: 9 Hill Rise"
        " / Crew: Red Watch, one pump / Fire in the garage put out at 21:40 / Likely cause: wiring",
    ),
    Invented(
        "Boarding pass",
        "An airline's pass for a passenger, with the flight, the seat and the gate.",
        "Boarding Pass / Passenger: {0} / Flight: WM 204 / Date: {2} / Gate: 12 / Seat: 14C",
        "Northair / Passenger: TAN IVO / Flight: NA 88 Leeds to Oslo / Date: 04 May 2026"
        " / Seat: 3A / Gate closes: 09:10",
    ),
    Invented(
        "Death certificate",
        "A registrar's record of a death, with the deceased, and the date, place and cause.",
        "Death Certificate / Name of deceased: {0} / Date of death: {2} / Place of death: {3}"
        " / Cause of death: stroke / Registrar: M. Webb",
        "Certified copy of an entry of death / Deceased: Ivo Tan / Died on: 04/05/2026 at Leeds"
        " / Cause: pneumonia / Informant: Mia Tan / Deputy registrar: K. Lowe",
    ),
    Invented(
        "Plumber's report",
        "A plumber's findings on the cause of a leak and the pipes that were repaired.",
        "Plumber's Report / Property: {3} / Visit date: {2} / Cause of leak: split pipe"
        " / Work done: pipe replaced / Plumber: {0}",
        "Plumbing Report / Site: 9 Hill Rise / Attended: 04/05/2026"
        " / Found: leak from a failed joint under the bath / Repair: new joint and pipe fitted",
    ),
    Invented(
        "Bank details form",
        "The account holder, bank, sort code and account number to which a claim is paid.",
        "Bank Details Form / Account holder: {0} / Bank: Westmere Savings / Sort code: 20-11-45"
        " / Account number: 55120934 / Date: {2}",
        "Where should we pay you? / Name on the account: Ivo Tan / Bank name: North Bank"
        " / Sort code: 40-22-10 / Account no: 10293847 / Date: 04/05/2026",
    ),
    Invented(
        "Tenancy agreement",
        "A contract by which a landlord lets a property to a tenant, with the rent and the term.",
        "Tenancy Agreement / Landlord: Oak Homes / Tenant: {0} / Property: {3} / Start date: {2}"
        " / Rent: 850.00 a month",
        "Residential Lease / Landlord: P. Shah / Tenant: Ivo Tan / Premises: 9 Hill Rise"
        " / Term: 12 months from 04/05/2026 / Monthly rent: 700.00",
    ),
]
WAYS = ["name", "description", "one example", "three examples"]
each_type = pytest.mark.parametrize("own", TYPES, ids=lambda own: own.name)


def verdict(text, taught, kind="pdf"):
    [found] = read_documents(file_of(text.replace(" / ", "\n"), kind=kind), [taught])
    return found.verdict if found.type == "OWN" else None


@pytest.fixture(params=["with the model", "without it"])
def either_way(request):
    if request.param == "with the model":
        request.getfixturevalue("model")


@each_type
@pytest.mark.parametrize("way", WAYS[2:])
def test_the_same_form_with_other_values_counts(own, way, either_way):
    assert verdict(own.filled(0), own.taught(way)) == "counts"
    assert verdict(own.filled(3), own.taught(way)) == "counts"


@each_type
@pytest.mark.parametrize("way", WAYS[1:])
def test_other_wording_counts_or_goes_to_a_person(own, way, model):
    assert verdict(own.reworded, own.taught(way)) in ("counts", "doubtful")


@pytest.mark.parametrize(
    ("own", "way"), list(zip(TYPES, cycle(WAYS))), ids=lambda each: getattr(each, "name", each)
)
def test_nothing_else_counts_as_it(own, way, either_way):
    taught = own.taught(way)
    mail = f"Hello,\nI will send the {own.name.lower()} on 4 May 2026.\nIvo"
    assert verdict(mail, taught, "message") == "mention"
    others = [text for other in TYPES if other != own for text in (other.filled(3), other.reworded)]
    others += [sample.text for sample in samples() if sample.type != "OTHER"]
    for text in [own.emptied(), own.emptied(kept=2), mail, *others]:
        assert "OWN" not in counted(read_documents(file_of(text.replace(" / ", "\n")), [taught])), (
            text
        )


def test_a_receipt_described_without_money_needs_no_sum(either_way):
    own = TYPES[0]
    text = own.filled(3).replace("Key Handover Record", "Key Receipt")
    assert verdict(text, own.taught("description")) == "counts"


def test_an_alias_counts_though_the_name_sounds_like_a_built_in_kind():
    own = TYPES[0]
    taught = DocumentType("OWN", (own.name, "Key Handover Record"), "", (file_of(own.filled(0)),))
    assert verdict(own.filled(3), taught) == "counts"
