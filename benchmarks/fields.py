"""Times reading a page's fields beside scanning that page, and on ever longer texts.

.venv/bin/python benchmarks/fields.py
"""

import io
import json
import time
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from statistics import median

from PIL import Image, ImageDraw, ImageFont

from casewright_contracts.documents import PAGE_CHARACTERS_MAX, Page
from casewright_documents.fields import read_fields
from casewright_documents.matching import find_date, find_name, find_reference
from casewright_intake.documents.read import read_file

HEADS = {
    "INVOICE": ["Invoice no. {n}", "Date: 14 May 2025", "Bill to: Ife Bello", "Total  {n}.40"],
    "BANK_STATEMENT": ["Statement {n}", "Mrs Ife Bello", "Period 1 May 2025 to 31 May 2025"],
    "ACCIDENT_CERTIFICATE": ["Report {n}", "Driver: Ife Bello", "It happened on 3 May 2025."],
}
ROWS = 25


def lines(type: str, number: int) -> list[str]:
    """Each page differs, so that nothing comes from a cache."""
    rows = [
        f"{row + 1} May 2025  Payment to Paul Ray, ref. {number}  {row}.50" for row in range(ROWS)
    ]
    return [line.format(n=number) for line in HEADS[type]] + rows


def picture(text: Sequence[str]) -> bytes:
    image, saved = Image.new("L", (1240, 1754), "white"), io.BytesIO()
    font = ImageFont.load_default(26)
    ImageDraw.Draw(image).multiline_text((100, 100), "\n".join(text), "black", font, spacing=22)
    image.save(saved, "PNG")
    return saved.getvalue()


def read_and_match(pages: Sequence[Page], type: str) -> None:
    """The case's name, reference and date are not there, so each search runs to the end."""
    if "people" not in read_fields(pages, type):
        raise RuntimeError("the page's fields were not read")
    find_name("Edda Bello", pages)
    find_reference("AB12 CDE", pages)
    find_date(date(2020, 1, 1), pages)


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def beside_scanning(type: str) -> float:
    ratios = []
    for number in range(100, 104):
        content, started = picture(lines(type, number)), time.process_time()
        pages = read_file(content).pages
        scanning = time.process_time() - started
        ratios.append(seconds(partial(read_and_match, pages, type)) / scanning)
    return median(ratios[1:])  # The first loads OCR and the word lists.


def growth(type: str) -> float:
    """The time for a character on full pages, against pages a tenth as long. Linear is 1."""
    times = []
    for size in (PAGE_CHARACTERS_MAX // 10, PAGE_CHARACTERS_MAX):
        texts = ("\n".join(lines(type, size + number) * 20)[:size] for number in range(10))
        pages = [Page(number=number, text=text) for number, text in enumerate(texts, 1)]
        times.append(seconds(partial(read_and_match, pages, type)) / size)
    return times[1] / times[0]


if __name__ == "__main__":
    for type in HEADS:
        figures = {"of_scanning": round(beside_scanning(type), 3), "growth": round(growth(type), 2)}
        print(json.dumps({"type": type} | figures), flush=True)
