"""Makes the files of the demo desk. Everyone and everything in them is made up.

Run it with the development dependencies: .venv/bin/python packs/claims/make_demo_files.py
"""

import io
from collections.abc import Sequence
from email.message import EmailMessage
from pathlib import Path

import pypdfium2
from PIL import Image, ImageFilter
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

DOCUMENTS = Path(__file__).parent / "src" / "casewright_claims" / "demo" / "documents"
FILE_BYTES_MAX = 60_000
BLANK = "_" * 36

ACCIDENT_REPORT = (
    "Road Traffic Accident Report",
    "Eastmere Police, Roads Unit",
    "Report number: RT/26/40817",
    "Date and time of accident: 3 June 2026, 17:40",
    "Location: Quarry Lane at Mill Road, Eastmere",
    "Vehicle 1: grey hatchback, BD23 HNV, driver Priya Raman",
    "Vehicle 2: white van, KP19 OSE, driver Colin Marsh",
    "Finding: vehicle 2 failed to give way and struck vehicle 1.",
    "Injuries: none reported",
    "Attending officer: Constable R. Ellery, badge 2291",
)
LOSS_STATEMENT = (
    "Statement of Loss",
    "Claim number: C-112",
    "Policyholder: Ingrid Solheim",
    "Vehicle: blue estate car, MV72 CEU",
    "Date of loss: 19 June 2026",
    "What happened: I was waiting at a red light on Harbour Street when",
    "another car ran into the back of mine. The bumper and boot are damaged.",
    "I declare that this statement is true and complete.",
    "Signed: Ingrid Solheim, 20 June 2026",
)
REPAIR_ESTIMATE = (
    "Repair Estimate",
    "Saltmarsh Body Shop, 4 Dock Road",
    "Customer: Ingrid Solheim",
    "Vehicle: blue estate car, MV72 CEU",
    "Replace rear bumper and boot lid, parts: 3,420.00",
    "Labour, 22 hours: 1,760.00",
    "Paint and materials: 920.00",
    "Estimated total: 6,100.00",
    "This estimate is valid for 30 days from 22 June 2026.",
)
BLANK_ACCIDENT_REPORT = (
    "Road Traffic Accident Report",
    f"Report number: {BLANK}",
    f"Date and time of accident: {BLANK}",
    f"Location: {BLANK}",
    f"Vehicles and drivers: {BLANK}",
    f"Finding: {BLANK}",
    f"Attending officer: {BLANK}",
)
PROMISE = """\
Hello,

I have asked the police station for the accident report. They say that it
will be ready next week, and I will send it to you as soon as I have it.

Best wishes,
Tomas Novak
"""


def pdf(*pages: Sequence[str]) -> bytes:
    """Each page is a title and its lines."""
    content = io.BytesIO()
    canvas = Canvas(content, pagesize=A4, invariant=True)
    for title, *lines in pages:
        canvas.setFont("Helvetica-Bold", 20)
        canvas.drawString(60, 760, title)
        canvas.setFont("Helvetica", 13)
        for number, line in enumerate(lines):
            canvas.drawString(60, 715 - 28 * number, line)
        canvas.showPage()
    canvas.save()
    return content.getvalue()


def skewed_scan(page: Sequence[str]) -> bytes:
    image = pypdfium2.PdfDocument(pdf(page))[0].render(scale=1.6).to_pil().convert("L")
    image = image.rotate(2.5, Image.Resampling.BICUBIC, fillcolor=255)
    image = image.filter(ImageFilter.GaussianBlur(0.5)).point(lambda level: 30 + level * 0.82)
    content = io.BytesIO()
    image.save(content, "JPEG", quality=55, optimize=True)
    return content.getvalue()


def mail(body: str) -> bytes:
    message = EmailMessage()
    message["From"] = "Tomas Novak <tomas.novak@example.com>"
    message["To"] = "claims@example.com"
    message["Date"] = "Mon, 15 Jun 2026 09:12:00 +0000"
    message["Subject"] = "Accident report for claim C-111"
    message.set_content(body)
    return message.as_bytes()


def main() -> None:
    files = {
        "C-110/IMG_4471.jpg": skewed_scan(ACCIDENT_REPORT),
        "C-111/message-0193.eml": mail(PROMISE),
        "C-112/doc00218.pdf": pdf(LOSS_STATEMENT, REPAIR_ESTIMATE, BLANK_ACCIDENT_REPORT),
    }
    for name, content in files.items():
        assert len(content) <= FILE_BYTES_MAX, name
        path = DOCUMENTS / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


if __name__ == "__main__":
    main()
