"""Files made of text, and the labelled texts in `texts/`."""

from pathlib import Path
from typing import NamedTuple

from casewright_claims.recognition import Recognised
from casewright_contracts.documents import FileText, Page, Part, PartKind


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


def counted(found: list[Recognised]) -> list[str]:
    return [item.type for item in found if item.verdict == "counts"]
