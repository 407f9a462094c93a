"""Exports as other systems write them, and imports on top of what is stored."""

import pytest

from casewright_claims.tools import TOOLS
from casewright_claims.tools.importer.attaching import CaseIds
from casewright_contracts.errors import BadInput
from casewright_intake.files import packaged_folder
from tests.claims.memory_desk import POLICIES, desk_with, table

pytestmark = pytest.mark.quick

NOTICE = "Subject: About {case_id}\n\nWe need:\n{missing_documents}\n"
DESK = "dates: dmy\nfollow_up: {remind_after: [3 working days], holidays: [2031-12-25]}\n"


class Tenant:
    """Keeps what its imports give, as the gateway does."""

    def __init__(self, **files):
        self.records, self.texts = {}, {}
        self.load(**{"policies.yaml": POLICIES, **files})

    def load(self, **files):
        contents = {path: text.encode() for path, text in files.items()}
        return self._keep(TOOLS.import_changes(contents, self))

    def put(self, case_id="H-1", **fields):
        return self._keep(TOOLS.import_case(case_id, fields, self))

    def case(self, case_id="H-1"):
        return self.records["case", case_id]

    def settings(self):
        return self.texts

    def ids(self, kind):
        return sorted(id_ for each, id_ in self.records if each == kind)

    def bodies(self, kind, ids):
        return {id_: self.records[kind, id_] for id_ in ids if (kind, id_) in self.records}

    def _keep(self, desk):
        self.records |= {(each.kind, each.id): each.body for each in desk.records}
        self.texts = desk.settings or self.texts
        return desk


def with_table(text, **files):
    return Tenant(**{"Export 3.csv": text}, **files)


def refusal(work, *arguments, **options):
    with pytest.raises(BadInput) as caught:
        work(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    "header",
    [
        "Claim No,Claim Status,Date of Loss,Customer Name,E-mail,Registration,Docs in,Claimed",
        "Claim #,Case status,Accident date,Policyholder,Email Address,Plate,Documents Received,"
        "Claim amount (EUR)",
    ],
)
def test_usual_headers_need_no_mapping(header):
    case = with_table(f"{header}\nH-1,Open,2031-03-04,Ada,a@b.org,AB 1,FORM,1200\n").case()
    assert list(case.values()) == [
        *("H-1", "Open", "home", None, "2031-03-04", None, "Ada", "a@b.org", "AB 1", ["FORM"]),
        {"amount": "1200"},
    ]


@pytest.mark.parametrize(
    ("header", "cell", "field"),
    [
        ("Stage", "In progress", "status"),
        ("Q7", "Closed", "status"),
        ("Contact", "a@b.org", "claimant_email"),
        ("Got so far", "Claim form", "received_documents"),
        ("Car reg", "AB 1", "insured_ref"),
        ("Name", "Ada", "claimant"),
        ("Reserve amount", "12", "amount"),
    ],
)
def test_a_doubtful_column_stops_with_both_answers_to_paste(header, cell, field):
    rows = f"case_id,incident_date,{header}\nH-1,2031-03-04,{cell}\n"
    yes, no = refusal(with_table, rows).split("desk.yaml:\n")[1].split("If not, put this there:\n")
    taken, aside = (with_table(rows, **{"desk.yaml": text}).case() for text in (yes, no))
    assert (taken.get(field) or taken["facts"][field]) in (cell, [cell])
    assert not aside.get(field)
    assert list(aside["facts"].values()) == [cell]


def test_a_column_that_a_policy_tests_keeps_its_name():
    policies = POLICIES.replace("{amount: {gt: 1000}}", "{registration: foreign}")
    rows = "case_id,incident_date,Registration,Marital status\nH-1,2031-03-04,foreign,single\n"
    case = with_table(rows, **{"policies.yaml": policies}).case()
    assert (case["insured_ref"], case["facts"]["registration"]) == (None, "foreign")


@pytest.mark.parametrize(
    "status", ["Closed - paid", "Settled", "WITHDRAWN", "Denied", "9 Claim closed", "Erledigt"]
)
def test_closed_statuses(status):
    assert desk_with(status=status).outcome() == "CASE_CLOSED"


@pytest.mark.parametrize("status", ["Re-opened", "Not settled", "Open - paid", "Under review", ""])
def test_open_statuses(status):
    desk = desk_with(status=status)
    assert (desk.outcome()[:7], desk.imported.warnings) == ("MISSING", [])


@pytest.mark.parametrize("status", ["Denied - under appeal", "Documents rejected", "Part paid"])
def test_an_unclear_status_stops_until_the_desk_says(status):
    to_paste = refusal(desk_with, status=status).partition("if it is:\n")[2]
    assert desk_with({"desk.yaml": to_paste}, status=status).outcome().startswith("MISSING")
    closed = to_paste.replace(": open", ": closed")
    assert desk_with({"desk.yaml": closed}, status=status).outcome() == "CASE_CLOSED"


def test_an_unknown_status_is_open_and_warned_of():
    assert "taken as open" in desk_with(status="X9").imported.warnings[0]


@pytest.mark.parametrize("reference", ["TBC", "0", "000", "t.b.a.", "Not known", "XXX"])
def test_a_placeholder_makes_no_duplicates(reference):
    rows = table({"insured_ref": reference}, {"case_id": "H-2", "insured_ref": reference})
    assert desk_with({"cases.csv": rows}).outcome().startswith("MISSING")


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("documents/2026/0417/a.pdf", "2026/0417"),
        ("Scans/2026-0417/in/a.pdf", "2026/0417"),
        ("Scans/2026_0417 police report.pdf", "2026/0417"),
        ("20260417.pdf", "2026/0417"),
        ("Scans/Claim 00523 Adler/IMG_0001.jpg", "00523"),
        ("Scans/523/a.pdf", "00523"),
        ("00523_2.pdf", "00523"),
        ("Scans/estimate h1.pdf", "H-1"),
        ("Scans/H-1-2/a.pdf", "H-1-2"),
        ("documents/H-1/00523.pdf", "H-1"),
        ("Scans/IMG_00523.jpg", ""),
        ("Scans/page 7.pdf", ""),
        ("Scans/2026-12-01 letter.pdf", ""),
        ("Scans/H-12/a.pdf", ""),
        ("documents/H-8/like H-1.pdf", ""),
        ("Scans/H-1 and 2026-0417.pdf", "2026/0417 H-1"),
    ],
)
def test_a_file_finds_its_case(path, found):
    cases = CaseIds(["2026/0417", "2026", "00523", "H-1", "H-1-2", "7"])
    assert sorted(cases.of_path(path)) == found.split()


def test_of_several_tables_only_one_may_hold_cases():
    other = {"salaries.csv": "name,pay\nAda,1\n"}
    assert with_table(table({}), **other).ids("case") == ["H-1"]
    assert "could each be" in refusal(with_table, table({}), **{"old.csv": table({})})


def test_what_tomorrows_folder_leaves_out_stays():
    own = {"notice.txt": NOTICE, "desk.yaml": DESK, "examples/FORM/a.txt": "A form"}
    tenant = with_table(table({"branch": "Leeds"}, {"case_id": "H-2"}), **own)
    before = dict(tenant.records)
    desk = tenant.load(**{"b.csv": "case_id,incident_date\nH-1,04/03/2031\n", "x/H-2/a.pdf": ""})
    assert tenant.records == before
    assert (desk.absent, desk.files) == (["H-2"], [("H-2", "x/H-2/a.pdf")])
    assert "cases keep what they have" in desk.table.notes[-1]

    tenant.load(**{"notice.txt": ""})
    assert tenant.records["desk", "settings"] == before["desk", "settings"] | {"notice": None}


def test_a_corrected_mapping_takes_back_what_the_wrong_one_brought():
    rows = "case_id,incident_date,Broker\nH-1,2031-03-04,broker@b.org\n"
    tenant = with_table(rows, **{"desk.yaml": "columns: {claimant_email: Broker}"})
    tenant.load(**{"a.csv": rows, "desk.yaml": "other_columns: Broker"})
    assert tenant.case()["claimant_email"] is None


def test_a_new_condition_reads_the_stored_cases_by_its_type():
    tenant = with_table(table({"Rent": "1.850,50 €"}, {"case_id": "H-2", "Rent": "ask"}))
    desk = tenant.load(**{"policies.yaml": POLICIES.replace("amount:", "rent:")})
    assert tenant.case()["facts"]["rent"] == "1850.5"
    assert "cannot be read as decimal in H-2" in desk.warnings[0]


@pytest.mark.parametrize("folder", ["demo", "golden", "templates/mortgage"])
def test_a_desk_without_kept_files_has_them_written_from_its_records(folder):
    files = packaged_folder("casewright_claims", folder)
    texts = {"policies.yaml": files["policies.yaml"].decode(), "notice.txt": NOTICE}
    old = with_table(table({}), **texts, **{"desk.yaml": DESK + "case_noun: loan"})
    old.texts = {}
    assert with_table(table({}), **TOOLS.setup.settings(old)).records == old.records


def test_one_case_is_read_like_a_row():
    tenant = with_table(table({}), **{"desk.yaml": "decimal: comma\ndefaults: {region: north}"})
    fields = {"incident_date": "2031-03-04", "amount": 1.125, "received_documents": ["Z", "FORM"]}
    tenant.put("H-2", **fields, status="Settled")
    assert tenant.put("H-1", claimant=None).differences == {
        "H-1": ["claimant: Ada Quill → (blank)"]
    }
    new = tenant.case("H-2")
    assert (new["status"], new["region"], new["policy_id"]) == ("closed", "north", "home")
    assert (new["facts"]["amount"], new["received_documents"]) == ("1.125", ["FORM", "Z"])
    warnings = tenant.put("H-2", claimant_emial="a@example.com").warnings
    assert "Did you mean `claimant_email`?" in warnings[-1]
    assert "needs incident_date" in refusal(tenant.put, "H-3")
    assert "column amount: give text" in refusal(tenant.put, amount={"eur": 1})
    assert "the id in the path" in refusal(tenant.put, "H-1", **{"Claim No": "H-9"})


def test_a_real_case_takes_nothing_from_the_sample_whose_id_it_has():
    tenant = Tenant()
    tenant._keep(TOOLS.import_desk(TOOLS.demo()))
    tenant.load(**{"policies.yaml": POLICIES, "a.csv": "case_id,incident_date\nC-101,2031-03-04\n"})
    assert {key for key, value in tenant.case("C-101").items() if value} == {
        "case_id",
        "incident_date",
        "policy_id",
    }


def test_a_mapped_column_that_was_renamed_is_asked_about():
    sheet = table({}).replace("claimant_email", "Contact")
    tenant = with_table(sheet, **{"desk.yaml": "columns: {claimant_email: Contact}"})
    renamed = sheet.replace("Contact", "Where to write")
    with pytest.raises(BadInput, match="no column for claimant_email"):
        tenant.load(**{"Export 4.csv": renamed})
    columns = TOOLS.setup.outline({"Export 4.csv": renamed.encode()}, tenant).table.columns
    assert [(c.header, c.field) for c in columns if c.how == "guessed"] == [
        ("Where to write", "claimant_email")
    ]


@pytest.mark.parametrize("promise", ["TBC", "t.b.a.", "Pending", "to be confirmed"])
def test_a_value_that_is_still_to_come_stops_only_its_own_case(promise):
    desk = desk_with(
        {"cases.csv": table({"amount": promise}, {"case_id": "H-2", "incident_date": promise})}
    )
    assert desk.outcome() == desk.outcome("H-2") == "INSUFFICIENT_EVIDENCE"


def test_an_ignored_column_changes_no_case():
    tenant = with_table(table({"Days open": "1"}), **{"desk.yaml": "ignored_columns: [days open]"})
    before = tenant.case()
    tenant.load(**{"Export 4.csv": table({"Days open": "2"})})
    assert tenant.case() == before and "days_open" not in before["facts"]
