"""Files made of text, and the labelled texts in `texts/`."""

from pathlib import Path
from typing import NamedTuple

from casewright_contracts.documents import FileText, Page, Part, PartKind
from casewright_documents.model import Document


class Sample(NamedTuple):
    verdict: str
    type: str
    description: str
    text: str

    def __str__(self) -> str:
        return f"{self.verdict} {self.type} {self.description}"


def samples(name: str = "*") -> list[Sample]:
    found = []
    for path in sorted((Path(__file__).parent / "texts").glob(f"{name}.txt")):
        for entry in path.read_text(encoding="utf-8").split("\n== ")[1:]:
            header, _, text = entry.partition("\n")
            found.append(Sample(*header.split(" ", 2), text))
    return found


def text_of(header: str) -> str:
    return next(sample.text for sample in samples() if str(sample) == header)


def file_of(*pages: str, kind: PartKind = "pdf") -> FileText:
    numbered = tuple(Page(number=number, text=text) for number, text in enumerate(pages, 1))
    return FileText(parts=(Part(kind=kind),), pages=numbered)


def counted(found: list[Document]) -> list[str]:
    return [item.type for item in found if item.verdict == "counts"]


def pay_slip(month, name="Nora Pike"):
    return (
        f"Harbour Freight Ltd\nPay slip\nEmployee: {name}\n"
        f"Pay period: 1 {month} 2026 to 28 {month} 2026\nPay date: 28 {month} 2026\n"
        "Basic pay  2,400.00\nIncome tax  310.00\nNational insurance  120.00\nNet pay  1,970.00"
    )


UNTITLED_STATEMENT = (
    "Westmere Savings\nNora Pike, 7 Quarry Way\nSort code 20-11-45  Account 55120934\n"
    "1 March 2026 to 31 March 2026\nDate  Description  Paid out  Paid in  Balance\n"
    "01 Mar  Balance brought forward  812.40\n03 Mar  Direct debit Northgas  64.00  748.40\n"
    "28 Mar  Salary Harbour Freight  1,970.00  2,718.40\nClosing balance  2,718.40"
)
