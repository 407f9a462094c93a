"""Reads the same scans with casewright and with Tesseract, on the same cores."""

import asyncio
import csv
import io
import os
import resource
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from itertools import groupby
from pathlib import Path

import pypdfium2

from benchmarks.versus import made_scans
from benchmarks.versus.meter import Figures
from casewright_contracts.documents import FileText
from casewright_documents.model import OTHER
from casewright_documents.reader import read_documents
from casewright_intake.documents.boxes import Word, placed
from casewright_intake.documents.collector import PageCollector, UnnumberedPage
from casewright_intake.documents.lines import TextSpan, headings_of, lines_of, text_of, words_of
from casewright_intake.documents.pool import ReaderPool, default_size

ABOUT = "Time and right answers on scans, beside Tesseract. Install Debian's tesseract-ocr."
COLUMNS = ("files", "pages", "cpu_seconds", "times_tesseract", "right", "unsafe")
FILES = 40
_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp")
_DPI = 200

Expected = dict[str, str]


def measure(
    work: Path, scale: float, folder: Path | None, expected_file: Path | None
) -> Iterator[Figures]:
    if not shutil.which("tesseract"):
        raise SystemExit("Tesseract is not installed. On Debian: sudo apt install tesseract-ocr")
    if folder and expected_file:
        listed = _listed(folder, expected_file)
        expected = listed[: max(1, round(len(listed) * scale))]
    elif folder or expected_file:
        raise SystemExit("Give both --folder and --expected, or neither.")
    else:
        folder, expected = work, made_scans.write(work, max(4, round(FILES * scale)))
    files = [folder / row["file"] for row in expected]
    ours, theirs = _timed(_read, files, expected), _timed(_read_by_tesseract, files, expected)
    times = round(ours["seconds"] / theirs["seconds"], 2)
    yield {"system": "casewright", **ours, "times_tesseract": times}
    yield {"system": "Tesseract", **theirs}


def _listed(folder: Path, expected_file: Path) -> list[Expected]:
    """Only the scans: a PDF with a text layer needs no OCR, so it would flatter casewright."""
    try:
        with expected_file.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        if not all(row.get("file") and row.get("type") for row in rows):
            raise SystemExit(f"Each row of {expected_file} needs a `file` and a `type`.")
        scans = [row for row in rows if _is_scan(folder / row["file"])]
    except OSError as error:
        raise SystemExit(f"Cannot read {error.filename}: {error.strerror}.") from None
    if not scans:
        raise SystemExit(f"{expected_file} names no picture, and no PDF without text.")
    return scans


def _is_scan(file: Path) -> bool:
    content = file.read_bytes()
    if file.suffix.lower() != ".pdf":
        return file.suffix.lower() in _PICTURES
    return not any(page.get_textpage().count_chars() for page in pypdfium2.PdfDocument(content))


def _timed(
    read: Callable[[Sequence[Path]], list[FileText]], files: list[Path], expected: list[Expected]
) -> Figures:
    started, before = time.perf_counter(), _cpu_seconds()
    texts = read(files)
    seconds, cpu_seconds = time.perf_counter() - started, _cpu_seconds() - before
    marks = [_mark(text, row) for text, row in zip(texts, expected, strict=True)]
    return {
        "files": len(files),
        "pages": sum(len(text.pages) for text in texts),
        "seconds": round(seconds, 2),
        "cpu_seconds": round(cpu_seconds, 2),
        "right": marks.count("right"),
        "unsafe": marks.count("unsafe"),
    }


def _cpu_seconds() -> float:
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + ended.ru_utime + ended.ru_stime


def _read(files: Sequence[Path]) -> list[FileText]:
    """With the start of the readers, and the loading of their models."""

    async def read_all() -> list[FileText]:
        pool = ReaderPool(default_size())
        try:
            return await asyncio.gather(*(pool.read(file.read_bytes()) for file in files))
        finally:
            await pool.close()

    return asyncio.run(read_all())


def _read_by_tesseract(files: Sequence[Path]) -> list[FileText]:
    """A process of one thread for each core, which is its fastest way through many files."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        tables = [[pool.submit(_tesseract, each) for each in _pictures(file)] for file in files]
    return [_text([table.result() for table in each]) for each in tables]


def _pictures(file: Path) -> Iterator[bytes]:
    if file.suffix.lower() != ".pdf":
        yield file.read_bytes()
        return
    for page in pypdfium2.PdfDocument(file):
        saved = io.BytesIO()
        page.render(_DPI / 72).to_pil().save(saved, "BMP", dpi=(_DPI, _DPI))
        yield saved.getvalue()


def _tesseract(picture: bytes) -> str:
    command, one_thread = ["tesseract", "-", "-", "tsv"], os.environ | {"OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(command, input=picture, env=one_thread, capture_output=True, check=True)
    return done.stdout.decode()


def _text(tables: Sequence[str]) -> FileText:
    """Its words are put into rows as ours are, so that the same code can read the fields."""
    reading = PageCollector()
    reading.begin("image", "")
    for table in tables:
        rows = csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE)
        for _, page in groupby(rows, lambda row: row["page_num"]):
            reading.add(_sheet(list(page)))
    return reading.result()


def _sheet(rows: list[dict[str, str]]) -> UnnumberedPage:
    size = int(rows[0]["width"]), int(rows[0]["height"])
    spans, middle, tall = [], 0.0, 0
    for row in rows:
        left, top, width, height = (int(row[side]) for side in ("left", "top", "width", "height"))
        if row["level"] == "4":  # A line, whose words follow.
            middle, tall = top + height / 2, height
        elif text := row["text"].strip():
            word = Word(text, left + (width - size[0]) / 2, middle - size[1] / 2, width, tall)
            spans.append(TextSpan(f" {text}", left, left + width, middle, tall, [word]))
    lines = lines_of(spans)
    words = placed(words_of(lines), size, 0)
    return UnnumberedPage(text_of(lines), headings_of(lines, 1.25), ocr_confidence=1, words=words)


def _mark(text: FileText, expected: Expected) -> str:
    """`unsafe` is a document that counts as what it is not, or a value that is misread."""
    documents = read_documents(text)
    counted = {each.type for each in documents if each.verdict == "counts"} - {OTHER}
    right = set() if expected.get("filled") == "no" else set(expected["type"].split("+")) - {OTHER}
    if "UTILITY_BILL" in right:
        counted.discard("INVOICE")
    unsafe, whole = bool(counted - right), counted == right
    for name, parse in (("date", str), ("total", Decimal)):
        if expected.get(name):
            read = next(
                (each.fields[name].value for each in documents if name in each.fields), None
            )
            whole &= read is not None
            unsafe |= read is not None and parse(str(read)) != parse(expected[name])
    return "unsafe" if unsafe else "right" if whole else "missed"
