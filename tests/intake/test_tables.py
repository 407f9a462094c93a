import csv
import io
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from casewright_contracts.errors import BadInput
from casewright_intake import limits
from casewright_intake.columns import Column
from casewright_intake.table_parsing.layout import Layout, parse_layout
from casewright_intake.tables import read_table
from casewright_intake.yaml_files import load_yaml

pytestmark = pytest.mark.quick

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)

COLUMNS = [
    Column("item_id", "id", filled=True, unique=True),
    Column("due_date", "date", required=True),
    Column("price", "decimal"),
]
PLAIN = "item_id,due_date,price\n007,2026-03-04,1234.5\n8,2026-03-25,\n"
EXPECTED = [("007", date(2026, 3, 4), Decimal("1234.5")), ("8", date(2026, 3, 25), None)]


def read(content, wanted=COLUMNS, **layout):
    content = content.encode() if isinstance(content, str) else content
    return read_table("items.csv", content, wanted, Layout(**layout))


def values(content, wanted=COLUMNS, **layout):
    return [tuple(row.values.values()) for row in read(content, wanted, **layout)]


def problems(content, wanted=COLUMNS, **layout):
    with pytest.raises(BadInput) as caught:
        read(content, wanted, **layout)
    return caught.value.problems


def column(kind, *cells, **layout):
    text = "n;v\n" + "".join(f"{n};{cell}\n" for n, cell in enumerate(cells))
    return [value for (value,) in values(text, [Column("v", kind)], **layout)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


SAVED_AS = {
    "plain": PLAIN,
    "tabs": PLAIN.replace(",", "\t").replace("\n", "\r"),
    "pipes": PLAIN.replace(",", " | ").replace("\n", "\r\n"),
    "german": "sep=;\nItem-ID;Due Date;Price (EUR)\n007;04.03.26;1.234,50 €\n8;25.03.26;-\n",
    "american": 'itemId,DUEDATE,price\n="007",3/4/2026,"$1,234.50"\n8\xa0,3/25/2026,N/A',
    "titled": "Stock; all, of it\nPrice,EUR\n\n" + PLAIN + "\nTotal,,1234.5\n(2 rows)\n",
    "padded": ",,,,\n" + "".join(f",{line},\n" for line in PLAIN.splitlines()) + ",,,,\n",
    "paged": PLAIN.replace("\n8", "\n# page 2\nITEM ID,due date,price\n8"),
    "short": PLAIN.replace("25,", "25").replace("price", "price,note"),
    "fenced": f"```csv\n{PLAIN}```\n",
    "units": PLAIN.replace("price\n", "price\n,(date),€\n"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(form):
    assert values(SAVED_AS[form]) == EXPECTED


def test_rows_that_only_resemble_comments_or_totals_are_kept():
    text = "item_id,due_date\n#1001\nTotal,2026-01-31\n# 5,2026-01-31\nlast\n"
    assert [row.text("item_id") for row in read(text)] == ["#1001", "Total", "# 5", "last"]


def test_lines_count_titles_and_breaks_within_cells():
    rows = read('Title\n\nitem_id,due_date,Long Note\n1,,"a\nb"\n2,,\n')
    assert [(row.line, row.others) for row in rows] == [
        (4, {"long_note": "a\nb"}),
        (6, {"long_note": None}),
    ]


def test_one_clear_value_settles_its_column():
    assert column("date", "3/4/2026", "3/25/2026")[0] == date(2026, 3, 4)
    assert column("date", "3/4/2026", "25/3/2026")[0] == date(2026, 4, 3)
    assert column("decimal", "1.234", "5,50")[0] == 1234
    assert column("decimal", "1.234", "5.50")[0] == Decimal("1.234")


def test_an_ambiguous_column_needs_a_setting():
    text = "item_id,due_date\n1,5/5/2026\n2,3/4/2026\n3,1/2/2026\n4,3/4/2026\n"
    [problem] = problems(text)
    assert (problem.line, problem.column) == (3, "due_date")
    assert "'3/4/2026'" in problem.message
    assert "`dates: dmy` for 2026-04-03" in problem.message
    assert read(text, dates="mdy")[1].date("due_date") == date(2026, 3, 4)
    with pytest.raises(BadInput, match="`decimal: point` for 1234"):
        column("decimal", "1,234")
    assert column("integer", "1,234", decimal="point") == [1234]


def test_contradictions_are_never_settled_silently():
    with pytest.raises(BadInput, match=r"line 3.*month first.*line 2 has the day first"):
        column("date", "25/3/2026", "3/25/2026", dates="dmy")
    with pytest.raises(BadInput, match="says `dates: dmy`"):
        column("date", "3/4/2026", "3/25/2026", dates="dmy")


def test_choices_and_nulls():
    state = Column("state", "choice", choices={"on hold": "on_hold", "nothing": "none"})
    assert values("state\nOn-Hold\nNone\nn/a\n", [state]) == [("on_hold",), ("none",), (None,)]
    assert column("boolean", "ja", "?", "NULL", "0") == [True, None, None, False]
    assert column("text", "N/A") == ["N/A"]


def test_a_layout_maps_and_fills():
    layout = {
        "columns": {"item_id": "SKU", "shelf": "Bin"},
        "defaults": {"due_date": "2026-01-31", "price": "5", "site": "north"},
    }
    first, second = read("sku,item_id,price,bin\nA,x,,7\nB,y,2,\n", **layout)
    assert first.values == {"item_id": "A", "due_date": date(2026, 1, 31), "price": 5}
    assert first.others == {"shelf": "7", "site": "north"}
    assert second.decimal("price") == 2
    assert values(PLAIN, columns={"item_id": "SKU"}) == EXPECTED


def test_a_mapping_to_an_absent_header_is_not_read_as_blank():
    [problem] = problems("item_id,due_date,cost\n1,,2\n", columns={"price": "kost"})
    assert "price (mapped to 'kost')" in problem.message


def test_the_suggested_mapping_can_be_pasted():
    text = "Item #,Date: due,Colour\n1,2026-01-31,red\n"
    [problem] = problems(text)
    assert "Headers found: Item #, Date: due, Colour" in problem.message
    pasted = load_yaml("desk.yaml", problem.message.partition("desk.yaml:\n")[2].encode())
    [row] = read_table("items.csv", text.encode(), COLUMNS, parse_layout("desk.yaml", pasted))
    assert (row.text("item_id"), row.date("due_date")) == ("1", date(2026, 1, 31))
    assert "columns:\n  due_date:  # fill" in problems("item_id,colour\n1,red\n")[0].message


def test_all_bad_rows_are_reported_at_once():
    text = "item_id,due_date,Price\n1,soon,x\n,,1\n3,,1,5\n1,,\n1.2E+11,,\n"
    assert [(problem.line, problem.column) for problem in problems(text)] == [
        *((2, "due_date"), (2, "Price"), (3, "item_id")),
        *((4, None), (5, "item_id"), (6, "item_id")),
    ]
    assert len(problems("item_id,due_date\n" + ",soon\n" * 500)) == limits.PROBLEMS_MAX + 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("item_id,Item ID,due_date\n", "columns 1 and 2"),
        ('item_id,due_date\n"1,\n2,\n"3",\n', "line 2: a quote"),
        ('item_id,due_date\n1,"', "line 2: a quote"),
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "PDF"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        pytest.param("item_id,due_date\n" + "x" * 110_000, "longer than", id="long"),
        pytest.param("item_id,due_date\n" + "x" * 200_000, "longer than", id="longer"),
        pytest.param("a," * 2_000, "1,000 columns", id="wide"),
    ],
)
def test_refusals(content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


def test_workbook_cells_keep_their_meaning():
    rows = [
        [],
        [None, "Item ID", "Due Date", "Price", "Seen"],
        [None, 521585.0, date(2026, 3, 4), 1.234, datetime(2026, 3, 4, 9, 30)],  # noqa: DTZ001
        [None, "007", 46105, 0.1 + 0.2],
        [None, "9", None, "1.234"],
        [None, "10", None, "2,50"],
    ]
    content = workbook(Notes=[["Read me"]], Data=rows)
    first, second, third, _ = read(content, [*COLUMNS, Column("seen", "timestamp")])
    assert first.line == 3
    assert list(first.values.values()) == [
        *("521585", date(2026, 3, 4), Decimal("1.234")),
        datetime(2026, 3, 4, 9, 30, tzinfo=UTC),
    ]
    assert list(second.values.values()) == ["007", date(2026, 3, 24), Decimal("0.3"), None]
    assert third.decimal("price") == 1234


def test_two_fitting_sheets_need_a_setting():
    header = ["item_id", "due_date"]
    content = workbook(May=[header, [1]], June=[header, [2]])
    assert "'May' and 'June'" in problems(content)[0].message
    assert values(content, sheet="june") == [("2", None, None)]


def test_a_stray_far_cell_is_refused_before_it_exhausts_memory():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["ZZ1000000"] = "x"
    book.save(saved)
    assert "stray cells" in problems(saved.getvalue())[0].message


def test_a_workbook_that_expands_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_EXPANDED_BYTES_MAX", limits.MIB)
    saved = io.BytesIO(workbook())
    with zipfile.ZipFile(saved, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2 * limits.MIB)
    assert "expands" in problems(saved.getvalue())[0].message


@pytest.mark.slow
def test_heavy_libraries_load_only_when_needed():
    script = "import sys, casewright_intake.tables; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"python_calamine", "chardet"} & set(loaded)


@seeded
@given(
    st.lists(st.text('ab,;|\t"\n ë张#').map(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]),
)
def test_text_survives_any_dialect(notes, separator, encoding):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([("n", "note"), *enumerate(notes)])
    found = values(saved.getvalue().encode(encoding), [Column("n", "integer"), Column("note")])
    assert found == [(n, note or None) for n, note in enumerate(notes)]


@pytest.mark.slow
@seeded
@given(st.sampled_from([b"", b"sep=", b"\xff\xfe", PLAIN.encode()]), st.binary(max_size=60))
def test_any_bytes_give_rows_or_bad_input(start, rest):
    with suppress(BadInput):
        assert "\\x00" not in repr(read(start + rest))


@pytest.mark.parametrize("ending", ["9", "9,2026-03-2", "9,2026-03-20", "9,2026-03-20\n"])
def test_a_file_cut_off_in_mid_row_is_refused_with_the_line(ending):
    problem = problems(PLAIN + ending)[0]
    assert problem.line == 4
    assert "cut off" in problem.message


def test_rows_typed_without_their_last_empty_cells_and_a_missing_line_break_are_no_cut():
    typed = "item_id,due_date,price\n1,2026-03-25\n2,2026-03-25,5\n3,2026-03-25"
    assert len(read(typed + "\n")) == len(read(typed + ",")) == 3
    assert "cut off" in problems(typed)[0].message
    assert values(PLAIN + "(2 rows)") == EXPECTED


@pytest.mark.parametrize("kind", ["text", "decimal", "boolean"])
@pytest.mark.parametrize(("cell", "reason"), [("#REF!", "#REF!"), ("=A2*2", "without its result")])
def test_a_cell_whose_formula_failed_is_not_taken_for_blank(kind, cell, reason):
    content = workbook(Items=[["n", "v"], [1, "#N/A"], [2, cell]])
    [problem] = problems(content, [Column("n"), Column("v", kind)])
    assert (problem.line, problem.column) == (3, "v")
    assert reason in problem.message
    assert values(content, [Column("n")]) == [("1",), ("2",)]


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (7, "000", "007"),
        (1234, "000", "1234"),
        (42, '"CL-"0000', "CL-0042"),
        (260417, r"0000\-0000", "0026-0417"),
        (2026.1, "0.00", "2026.10"),
        (521585, "0.00", "521585"),
    ],
)
def test_an_id_reads_as_its_cell_shows_it_and_a_number_as_it_is(number, code, shown):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for column, title in enumerate(["id", "sum"], 2):
        book.active.cell(3, column, title)
        book.active.cell(4, column, number).number_format = code
    book.save(saved)
    wanted = [Column("id", "id"), Column("sum", "decimal")]
    assert values(saved.getvalue(), wanted) == [(shown, Decimal(str(number)))]


def test_an_xls_file_keeps_an_ids_zeros_and_shows_its_errors():
    book, saved = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Items")
    for column, title in enumerate(["id", "v", "note"]):
        sheet.write(0, column, title)
    sheet.write(1, 0, 7, xlwt.easyxf(num_format_str="000"))
    sheet.row(1).set_cell_error(1, "#REF!")
    book.save(saved)
    assert values(saved.getvalue(), [Column("id", "id")]) == [("007",)]
    [problem] = problems(saved.getvalue(), [Column("id", "id"), Column("v", "decimal")])
    assert (problem.line, problem.column) == (2, "v")
    assert "#REF!" in problem.message


def test_an_error_cell_in_an_ods_file_is_not_taken_for_blank():
    def cell(text, more=""):
        inner = f"<text:p>{text}</text:p>"
        return f'<table:table-cell office:value-type="string"{more}>{inner}</table:table-cell>'

    error = cell("#REF!", ' office:string-value="" calcext:value-type="error"')
    rows = [cell("n") + cell("v"), cell("a") + error]
    xml = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<d><table:table table:name="A">{xml}</table:table></d>')
    [problem] = problems(saved.getvalue(), [Column("n"), Column("v")])
    assert "#REF!" in problem.message
