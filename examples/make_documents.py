"""Makes the files of the example desks. Everyone and everything in them is made up.

Run it with the development dependencies: .venv/bin/python examples/make_documents.py
"""

from calendar import month_name, monthrange
from pathlib import Path

from reportlab.lib.pagesizes import A5
from reportlab.pdfgen.canvas import Canvas

Page = list[str]
"""A title and its lines. `|` divides a line into columns."""


def passport(name: str, expires: str = "14 JUN 2031") -> Page:
    given, surname = name.upper().split()
    return [
        "Passport",
        "Republic of Arcadia",
        "Type|Code|Passport no.",
        "P|ARC|X4410927",
        "Surname|Given names",
        f"{surname}|{given}",
        "Nationality|Date of birth|Place of birth",
        "ARCADIAN|23 MAR 1988|PORT ELM",
        "Date of issue|Date of expiry|Authority",
        f"{expires[:-4]}{int(expires[-4:]) - 10}|{expires}|PASSPORT OFFICE",
    ]


def pay_slip(name: str, month: int) -> Page:
    return [
        "Payslip",
        "Larkfield Engineering Ltd",
        f"Employee: {name}|Tax code: 1257L",
        f"Pay period: {_month(month)}",
        f"Pay date: 28 {month_name[month]} 2026",
        "Basic salary||3,400.00",
        "Income tax||470.40",
        "National insurance||188.20",
        "Pension||170.00",
        "Net pay||2,571.40",
    ]


def statement(name: str, month: int) -> Page:
    short = month_name[month][:3]
    return [
        "Current account statement",
        "Northgate Bank",
        f"Account holder: {name}",
        "Sort code: 20-41-15|Account number: 73018846",
        f"Statement period: {_month(month)}",
        f"01 {short}|Opening balance|1,204.10",
        f"03 {short}|Rent|-950.00",
        f"12 {short}|Card payment, grocer|-86.35",
        f"28 {short}|Transfer in|2,571.40",
        "Closing balance||2,739.15",
    ]


def bill(name: str, month: int = 10) -> Page:
    return [
        "Your electricity bill",
        "Brightwater Energy",
        f"Account holder: {name}",
        "Supply address: 12 Alder Row, Eastmere",
        f"Bill date: 20 {month_name[month]} 2026",
        "Meter reading|41,872 kWh",
        "Electricity used|212 kWh|54.06",
        "Standing charge|30 days|16.20",
        "Amount due||70.26",
    ]


def tax_calculation(name: str) -> Page:
    return [
        "Tax calculation",
        "Self assessment, tax year 2025 to 2026",
        f"Name: {name}",
        "Unique taxpayer reference: 41820 77315",
        "Date of issue: 12 June 2026",
        "Profit from self-employment||48,300.00",
        "Personal allowance||12,570.00",
        "Total taxable income||35,730.00",
        "Income tax due||7,146.00",
    ]


def gift_letter(name: str) -> Page:
    return [
        "Gifted deposit letter",
        "Date: 2 November 2026",
        f"I am giving my son {name} money for the deposit on his home.",
        "Amount of the gift: 15,000.00",
        "It is a gift and need not be repaid. I will have no interest",
        "in the property.",
        "Signed: Li Tao",
    ]


def certificate(company: str, number: str) -> Page:
    return [
        "Certificate of Incorporation",
        f"Company number: {number}",
        "The Registrar of Companies certifies that",
        company,
        "is this day incorporated as a private company, limited by shares.",
        "Given at Port Elm on 9 February 2024",
    ]


def _month(month: int) -> str:
    name = month_name[month]
    return f"1 {name} 2026 to {monthrange(2026, month)[1]} {name} 2026"


def application(name: str, **other: list[Page]) -> dict[str, list[Page]]:
    """A whole file, but for what `other` replaces."""
    return {
        "id": [passport(name)],
        "income": [pay_slip(name, month) for month in (9, 10)],
        "bank": [statement(name, month) for month in (8, 9, 10)],
        "address": [bill(name)],
    } | other


CASES = {
    "mortgage/M-201": {"scan": [p for pages in application("Hana Okafor").values() for p in pages]},
    "mortgage/M-202": application("Daniel Reyes", income=[pay_slip("Daniel Reyes", 9)]),
    "mortgage/M-203": application("Maren Løvik", id=[passport("Maren Lovik", "02 MAY 2021")]),
    "mortgage/M-204": application(
        "Samir Haddad", bank=[statement("Samir Haddad", month) for month in (8, 10)]
    ),
    "mortgage/M-205": application(
        "Ruth Abernethy", income=[pay_slip("Colin Marsh", month) for month in (9, 10)]
    ),
    "mortgage/M-206": application(
        "Wen Tao", income=[tax_calculation("Wen Tao")], gift=[gift_letter("Wen Tao")]
    ),
    "onboarding/N-31": {"id": [passport("Amira Benali")], "address": [bill("Ms A Benali")]},
    "onboarding/N-32": {"id": [passport("Joseph Tan")], "address": [bill("Joseph Tan", 2)]},
    "onboarding/N-33": {
        "id": [passport("Clara Whitlock")],
        "company": [certificate("WHITLOCK CERAMICS LIMITED", "14820377")],
    },
    "onboarding/N-34": {"id": [passport("Owen Pryce")]},
}


def write(path: Path, pages: list[Page]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    canvas = Canvas(str(path), pagesize=(A5[0], 300), invariant=True)
    for title, *lines in pages:
        canvas.setFont("Helvetica-Bold", 15)
        canvas.drawString(30, 260, title)
        canvas.setFont("Helvetica", 10)
        for row, line in enumerate(lines):
            for column, text in enumerate(line.split("|")):
                canvas.drawString(30 + 135 * column, 230 - 22 * row, text)
        canvas.showPage()
    canvas.save()


if __name__ == "__main__":
    for case, files in CASES.items():
        desk, case_id = case.split("/")
        for name, pages in files.items():
            write(Path(__file__).parent / desk / "documents" / case_id / f"{name}.pdf", pages)
