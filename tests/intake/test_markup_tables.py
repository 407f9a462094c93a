import pytest

from casewright_contracts.errors import BadInput
from casewright_intake.columns import Column
from casewright_intake.tables import read_table

pytestmark = pytest.mark.quick

COLUMNS = (Column("id", "id", filled=True), Column("name"), Column("total", "decimal"))

HTML = """<html><head><style>td {color: red}</style></head><body><table><tr><td>
<table><tr><td colspan=3>Report</td></tr>
<tr><th>Id<th>Name<th>Total
<tr><td>007</td><td rowspan=2>Zo&euml;
  &amp; Co<br>Ltd</td><td>&nbsp;</td></tr>
<tr><td><b>008</b></td><td>1.5</td></tr></table></td></tr></table></body></html>"""

XML = """<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?>
<Workbook xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet ss:Name="A"><Table>
<Row><Cell><Data>Id</Data></Cell><Cell><Data>Name</Data></Cell><Cell><Data>Total</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">007</Data></Cell>
<Cell ss:Index="3"><Data ss:Type="Number">1.234</Data></Cell></Row>
</Table></Worksheet></Workbook>"""


def values(text):
    rows = read_table("export.xls", text.encode(), COLUMNS)
    return [[value and str(value) for value in row.values.values()] for row in rows]


def test_a_web_page_that_is_named_xls():
    assert values(HTML) == [["007", "Zoë & Co\nLtd", None], ["008", None, "1.5"]]


def test_excels_xml_of_2003():
    assert values(XML) == [["007", None, "1.234"]]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (HTML.partition("<td><b>")[0], "cut off"),
        ("<html><body>Please sign in</body></html>", "holds no table"),
        ("<table><tr><td colspan=999999>a</table>", "columns"),
    ],
)
def test_refusals(text, told):
    with pytest.raises(BadInput, match=told):
        values(text)
