"""What a folder becomes, and how its faults are reported."""

import pytest

from casewright_claims.tools import TOOLS
from casewright_contracts.errors import BadInput
from tests.claims.memory_desk import POLICIES, MemoryDesk, desk_with, table

pytestmark = pytest.mark.quick

HEADER = "case_id,document,status,at\n"


def refusal(files: dict[str, str] | None = None, /, **changes: str) -> str:
    with pytest.raises(BadInput) as caught:
        desk_with(files, **changes)
    return str(caught.value)


def test_only_a_desks_own_files_are_wanted() -> None:
    for path in ("Cases.XLSX", "policies.yml", "notice.txt", "DOCUMENTS/H-1/a/b.pdf"):
        assert TOOLS.wants(path)
    for name in (".DS_Store", "Thumbs.db", "desktop.ini", "~$letter.docx", ".git/config"):
        assert not TOOLS.wants(f"documents/H-1/{name}")
    assert not any(map(TOOLS.wants, ["salaries.csv", "old/cases.csv", "documents"]))
    assert not TOOLS.recognises(["tickets.csv", "desk.yaml"])


def test_a_missing_file_is_named() -> None:
    assert TOOLS.recognises(["cases.csv"])
    with pytest.raises(BadInput, match=r"policies\.yaml: the folder has no such file"):
        MemoryDesk({"cases.csv": table({}).encode()})


def test_an_export_with_other_headers_is_read_through_desk_yaml() -> None:
    files = {
        "cases.csv": "Ref;Day;Total\n007;04/03/2031;1.500,50\n",
        "desk.yaml": "columns: {case_id: Ref, incident_date: Day, amount: Total}\n"
        "defaults: {policy_id: home, status: open}\ndates: dmy\n",
        "receipts.csv": HEADER + "007,FORM,received,2031-03-05\n",
    }
    assert desk_with(files).outcome("007") == "MISSING_REQUIRED_DOCUMENTS PHOTOS QUOTE"


def test_the_version_column_is_no_part_of_the_body() -> None:
    plain, later = (desk_with(version=v).records["case", "H-1"] for v in ("", "12"))
    assert (plain.version, later.version) == (1, 12)
    assert plain.body == later.body


def test_order_and_spelling_are_no_change() -> None:
    rows = ["H-1,FORM,received,2031-04-01\n", "H-1,PHOTOS,rejected,2031-04-01\n"]
    one = desk_with({"receipts.csv": HEADER + "".join(rows)}, received_documents="FORM;QUOTE")
    other = desk_with(
        {"receipts.csv": HEADER + "".join(reversed(rows))},
        received_documents="QUOTE | FORM",
        amount="$200.00",
    )
    assert one.records == other.records


def test_what_was_removed_is_overwritten_by_an_empty_record() -> None:
    desk = desk_with({"receipts.csv": HEADER}, policy_id="Boat")
    assert desk.records["receipts", "H-1"].body == {"entries": []}
    assert desk.records["policy", "boat"].body == {"versions": []}
    assert desk.records["desk", "settings"].body == {"notice": None}
    assert desk_with({"receipts.csv": HEADER}).refs() == ["case://H-1@1", "policy://home@2"]


def test_a_citation_outlasts_a_change_to_another_version() -> None:
    changed = desk_with({"policies.yaml": POLICIES.replace("Flood survey", "Survey")})
    assert changed.result().evidence == desk_with().result().evidence


def test_a_repeated_case_is_refused_unless_its_rows_agree() -> None:
    assert desk_with({"cases.csv": table({}, {})}).outcome().startswith("MISSING")
    message = refusal({"cases.csv": table({}, {"amount": "3"})})
    assert message.startswith("cases.csv, line 3, column case_id: 'H-1' is also on line 2")


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("amount", "lots"),
        ("incident_date", "2031-02-30"),
        ("case_id", ""),
        ("case_id", "x" * 201),
        ("version", "-1"),
    ],
)
def test_a_bad_cell_is_reported_with_line_and_column(column: str, cell: str) -> None:
    assert refusal(**{column: cell}).startswith(f"cases.csv, line 2, column {column}: ")


def test_an_undeclared_column_is_typed_by_its_use() -> None:
    policies = POLICIES.replace("{amount: {gt: 1000}}", "{rooms: {gt: 3}}")
    assert "line 2, column Rooms" in refusal({"policies.yaml": policies}, Rooms="many")
    assert desk_with(Rooms="many").records["case", "H-1"].body["facts"]["rooms"] == "many"


def test_a_row_too_large_to_observe_is_refused() -> None:
    assert "line 2: the row holds more" in refusal(a="x" * 90_000, b="x" * 90_000)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("effective_to", "effective_too", "line 4: 'effective_too' is not a key of a policy. Did"),
        ("aliases", "alias", "Did you mean `aliases`?"),
        ("gt:", "gtr:", "line 13: 'gtr' is not an operator. Did you mean `gt`?"),
        ("gt: 1000", "gt: [1, 2]", "takes a single value"),
        ("gt: 1000", "gt: much", "line 13: `amount`: 'much'"),
        ("gt: 1000", "in: []", "needs a value"),
        ("amount: {gt", "region: {gt", "`region` is text"),
        ("{amount: {gt: 1000}}", "amount > 1000", "`when` takes fields"),
        ("2030-12-31", "2029-12-31", "line 4: `effective_to` is before"),
        ("2030-12-31", "soon", "'soon' is not a date"),
        ('version: "2"', 'version: "1"', "line 8: home 1 is already on line 2"),
        ('  version: "2"\n', "", "line 7: this policy needs `version`"),
        ("Sheet P-2", "claim form", "'claim form' already stands for FORM"),
        ("{code: SURVEY, name: Flood survey}", "SURVEY", "write each document like"),
        (POLICIES, "", "expected a list of policy versions"),
    ],
)
def test_a_fault_in_the_policies_says_where_and_what(old: str, new: str, says: str) -> None:
    assert says in refusal({"policies.yaml": POLICIES.replace(old, new)})


def test_an_unknown_receipt_status_is_refused() -> None:
    message = refusal({"receipts.csv": HEADER + "H-1,FORM,lost,2031-04-01\n"})
    assert "receipts.csv, line 2, column status" in message


def test_what_is_left_out_is_warned_of() -> None:
    files = {
        "policies.yaml": POLICIES.replace("amount:", "amuont:"),
        "receipts.csv": HEADER + "H-9,FORM,received,\nH-1,Fotos,rejected,\n",
        "documents/H-8/a.pdf": "",
        "documents/loose.pdf": "",
    }
    imported = desk_with(files, received_documents="FORM, or so").imported
    assert not imported.files
    warnings = "\n".join(imported.warnings)
    for part in ("`amount`?", "'H-9' on line 2", "'Fotos'", "H-8", "loose.pdf", "Put `;`"):
        assert part in warnings


def test_a_listed_document_that_no_policy_knows_is_warned_of() -> None:
    [warning] = desk_with(received_documents="FORM; Fotos; INVOICE").imported.warnings
    assert "counts as nothing: 'Fotos' on line 2." in warning


@pytest.mark.parametrize("name", ["policy.yaml", "Polices.yml", "policies.yaml.txt"])
def test_a_misnamed_file_is_pointed_out(name: str) -> None:
    with pytest.raises(BadInput, match=f"If {name} is that file, rename it"):
        MemoryDesk({"cases.csv": table({}).encode(), name: POLICIES.encode()})
    assert not any(map(TOOLS.wants, ["cases2.csv", "cases_old.csv", "old/policy.yaml"]))


def test_defaults_are_not_suggested_for_receipts() -> None:
    message = refusal({"receipts.csv": "case_id,document,status\nH-1,FORM,received\n"})
    assert "no column for at" in message
    assert "defaults" not in message


def test_three_digits_after_a_comma_in_an_amount_are_thousands() -> None:
    def amounts(*cells: str) -> list[str]:
        rows = [{"case_id": f"H-{n}", "amount": cell} for n, cell in enumerate(cells)]
        found = desk_with({"cases.csv": table(*rows)}).records
        return [found["case", row["case_id"]].body["facts"]["amount"] for row in rows]

    assert amounts("1,800", "$12,500", "90") == ["1800", "12500", "90"]
    assert amounts("1,800", "2,5") == ["1.8", "2.5"]
    assert "can be read in two ways" in refusal(amount="1.800")


def test_the_suggested_mapping_never_gives_all_cases_one_id() -> None:
    two = POLICIES.replace("id: home", "id: boat", 1)
    rows = "policy_number,incident_date\n7,2031-01-20\n8,2031-01-21\n"
    said = refusal({"cases.csv": rows, "policies.yaml": two})
    assert "case_id: policy_number" in said
    assert "policy_id:  # fill in one value" in said


def test_vague_headers_are_suggested_and_a_date_is_never_given_a_default() -> None:
    said = refusal({"cases.csv": "Our ref;Date;E-mail;Docs\n7;2031-01-20;;\n"})
    for line in ("incident_date: Date", "received_documents: Docs", "case_id: Our ref"):
        assert line in said
    said = refusal({"cases.csv": "case_id,policy_id,when\n7,home,2031-01-20\n"})
    assert "incident_date:  # fill in its header" in said
