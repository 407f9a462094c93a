"""Invented invoices and till receipts from a seed, spoilt a little as scanners and phones do."""

from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random

import numpy as np
import reportlab
from PIL import Image, ImageDraw, ImageFilter, ImageFont

_FONTS = Path(reportlab.__file__).parent / "fonts"
_SHOPS = ("Northgate Motors", "Harbour Hardware", "Elm Street Tyres", "Castle Auto Glass")
_PEOPLE = ("Ife Bello", "Marta Kowalska", "Daniel Reyes", "Hannah Whitfield", "Li Wen")
_GOODS = (
    *("Brake pads", "Wiper blade", "Engine oil 5 l", "Door mirror", "Paint, metallic", "Labour"),
    *("Headlamp bulb", "Wheel alignment", "Bumper clips", "Air filter", "Coolant", "Sealant"),
)
_TERMS = (
    "Payment is due within 30 days. Please quote the invoice number with your transfer.",
    "Parts remain our property until they are paid for in full. Work is guaranteed for a year.",
)


def write(folder: Path, count: int) -> list[dict[str, str]]:
    """Gives the right answers, as the rows of an expected file."""
    return [
        _write(folder / f"scan-{number}.jpg", Random(number), number % 2 == 1)
        for number in range(count)
    ]


def _write(file: Path, random: Random, from_a_till: bool) -> dict[str, str]:
    day = date(2025, 1, 1) + timedelta(random.randrange(365))
    prices = [Decimal(random.randrange(150, 9000)) / 100 for _ in range(random.randint(4, 16))]
    tax = round(sum(prices) / 5, 2)
    total = sum(prices) + tax
    shop = [random.choice(_SHOPS), f"{random.randint(1, 90)} Mill Road, Leeds", "Tel 0113 496 0000"]
    sums = [
        *(f"{random.choice(_GOODS)}\t1\t{price:.2f}" for price in prices),
        *("", f"Subtotal\t\t{sum(prices):.2f}", f"VAT 20%\t\t{tax}", f"Total\t\t{total:.2f}"),
    ]
    number, dated = random.randrange(10**5, 10**6), f"Date: {day:%d %b %Y}"
    if from_a_till:
        head = ["RECEIPT", *shop, f"Receipt no. {number}", dated, ""]
        page = _printed([*head, *sums, "Paid by card", "Thank you"], (640, 1300), 26)
    else:
        head = ["INVOICE", *shop, "", f"Invoice no. {number}", dated]
        head += [f"Bill to: {random.choice(_PEOPLE)}", "", "Description\tQuantity\tAmount"]
        page = _printed([*head, *sums, "", *_TERMS], (1654, 2339), random.randint(25, 31))
    _spoilt(page, random).save(file, quality=random.randint(50, 85))
    return {"file": file.name, "type": "INVOICE", "date": str(day), "total": f"{total:.2f}"}


def _printed(lines: list[str], size: tuple[int, int], letters: int) -> Image.Image:
    page = Image.new("L", size, 245)
    pen = ImageDraw.Draw(page)
    title = ImageFont.truetype(_FONTS / "VeraBd.ttf", letters * 1.6)
    body = ImageFont.truetype(_FONTS / "Vera.ttf", letters)
    for row, line in enumerate(lines):
        for share, cell in zip((0.08, 0.58, 0.74), line.split("\t"), strict=False):
            place = size[0] * share, size[1] * 0.07 + row * letters * 1.5
            pen.text(place, cell, 30, body if row else title, "ls")
    return page


def _spoilt(page: Image.Image, random: Random) -> Image.Image:
    page = page.rotate(random.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=245)
    tones = np.asarray(page.filter(ImageFilter.GaussianBlur(random.uniform(0.4, 1.1))))
    noise = np.random.default_rng(random.getrandbits(32)).normal(0, 5, tones.shape)
    return Image.fromarray((tones + noise).clip(0, 255).astype(np.uint8))
