import io
import struct
import zlib
from bisect import bisect
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

from casewright_intake.documents import light_model, limits, ocr, ocr_models
from casewright_intake.documents.read import read_file
from tests.support.needs import missing
from tests.support.specimens import photo, picture, saved

LINES = ["Delivery Note", "Order number\t48213", "Crates\t7\t310.50", "Signed by the driver"]
WORDS = [line.split() for line in LINES]


def words(content: bytes) -> list[list[str]]:
    text = read_file(content)
    assert text.problems == []
    return [line.split() for line in text.pages[0].text.split("\n")]


def test_a_scan_has_its_title_as_heading_and_a_confidence():
    text = read_file(saved(picture(LINES)))
    assert [part.kind for part in text.parts] == ["image"]
    assert text.pages[0].headings == ("Delivery Note",)
    assert text.pages[0].ocr_confidence > 0.9


@pytest.mark.parametrize("degrees", [90, 180, -20, 130])
def test_rows_stay_whole_and_in_order_however_the_page_is_turned(degrees):
    assert words(photo(LINES, degrees)) == WORDS


@pytest.mark.parametrize(
    ("format", "mode"),
    [("WEBP", "RGB"), ("GIF", "P"), ("BMP", "L"), ("JPEG", "CMYK"), ("PNG", "P")],
)
def test_formats_and_colour_modes(format, mode):
    assert words(saved(picture(LINES).convert(mode), format)) == WORDS


def test_accents_are_read():
    lines = ["Nómina de Inés Muñoz", "Äußere Münchner Straße", "Procès-verbal reçu en août"]
    assert words(photo(lines, 3)) == [line.split() for line in lines]


def test_a_date_and_a_time_that_touch_are_parted():
    assert words(saved(picture(["Bill", "Paid 30/05/202610:18"])))[1][1:] == ["30/05/2026", "10:18"]


def test_the_light_model_settles_plain_words_but_never_a_sum_or_a_date():
    def skimmed(line):
        found = ocr.skim(picture(["", line], dpi=200).crop((160, 260, 560, 310)))
        assert found.text == line
        return found.final

    assert skimmed("Signed by the driver")
    assert not any(map(skimmed, ["Total 310.50", "Paid 30/05/26", "On 3 May 2026"]))


def test_a_digit_of_a_date_that_could_be_either_is_not_guessed():
    two, three = (picture(["", f"Paid 14/0{month}/2026"], dpi=200) for month in (2, 3))

    def month(thousandths):
        mixed = Image.blend(two, three, thousandths / 1000).crop((160, 260, 460, 310))
        return ocr.recognise(mixed).text.split("/")[1]

    turning_point = bisect(range(1000), False, key=lambda each: month(each) != "02")
    assert [month(0), month(turning_point), month(1000)] == ["02", "??", "03"]


def test_a_model_that_cannot_be_lightened_reads_alone(monkeypatch):
    monkeypatch.setattr(light_model, "MADE_FROM", "another model")
    monkeypatch.setattr(ocr_models, "light_reader", cache(ocr_models.light_reader.__wrapped__))
    assert words(photo(LINES)) == WORDS
    assert ocr_models.light_reader() is None


@pytest.mark.parametrize("size", [11, 16])
def test_small_print_is_found_on_a_page_of_large_letters(size):
    page = Image.new("RGB", (900, 1100), "white")
    pen, small = ImageDraw.Draw(page), "Cover ends when the vehicle is sold"
    for row in range(12):
        pen.text((60, 60 + row * 70), "CRATE OF APPLES", "black", ImageFont.load_default(40))
    pen.text((60, 980), small, "black", ImageFont.load_default(size))
    assert "".join(words(saved(page))[-1]) == small.replace(" ", "")


def test_heic():
    """The file is `picture(LINES)`, saved by an encoder that the project does not install."""
    assert words((Path(__file__).parent / "delivery_note.heic").read_bytes()) == WORDS


def test_sixteen_bit_tones_are_scaled_not_clipped():
    tones = np.asarray(picture(LINES).convert("L"), dtype=np.uint16) * 200 + 5000
    assert words(saved(Image.fromarray(tones))) == WORDS


def test_black_text_on_a_transparent_ground():
    page = picture(LINES).convert("L")
    clear = Image.new("RGBA", page.size)
    clear.putalpha(page.point(lambda tone: 255 - tone))
    assert words(saved(clear)) == WORDS


def test_exif_mirroring_is_undone():
    exif = Image.Exif()
    exif[0x0112] = 5
    mirrored = picture(LINES).transpose(Image.Transpose.TRANSPOSE)
    assert words(saved(mirrored, "JPEG", exif=exif)) == WORDS


def test_a_fifty_megapixel_photo():
    assert words(saved(picture(LINES).convert("L").resize((11_500, 4_400)), "JPEG")) == WORDS


def test_a_tiff_keeps_its_page_numbers_past_a_blank_page():
    first, last = picture(LINES), picture(["Packing List", "Twelve crates of apples were packed"])
    others = [Image.new("RGB", first.size, "white"), last]
    text = read_file(saved(first, "TIFF", save_all=True, append_images=others))
    assert text.readable
    assert [page.text.split("\n")[0] for page in text.pages] == [
        "Delivery Note",
        "",
        "Packing List",
    ]


def test_chinese():
    page = picture(["送货单", "收货人已经签收全部货物"], dpi=150)
    if page.convert("L").getextrema()[0] > 100:
        missing("Install a Chinese font, such as fonts-wqy-microhei.")
    assert words(saved(page)) == [["送货单"], ["收货人已经签收全部货物"]]


def test_a_photo_of_a_thing_is_readable_and_says_nothing():
    scene = Image.new("RGB", (640, 480), (120, 160, 210))
    pen = ImageDraw.Draw(scene)
    pen.rectangle((0, 300, 640, 480), (70, 70, 75))
    pen.rounded_rectangle((90, 190, 560, 350), 50, (170, 30, 35))
    pen.ellipse((140, 300, 240, 400), (15, 15, 15))
    text = read_file(saved(scene, "JPEG"))
    assert text.readable
    assert [page.text for page in text.pages] == [""]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda page: page.filter(ImageFilter.GaussianBlur(6)), "blurred"),
        (
            lambda page: ImageEnhance.Brightness(page).enhance(0.1).filter(ImageFilter.BoxBlur(7)),
            "dark",
        ),
        (
            lambda page: ImageOps.expand(page, 300, "brown").filter(ImageFilter.BoxBlur(7)),
            "blurred",
        ),
        (lambda page: page.reduce(8), "small"),
        (lambda page: Image.new("RGB", page.size, "white"), "blank"),
    ],
)
def test_writing_that_cannot_be_made_out_is_a_problem(spoil, reason):
    text = read_file(saved(spoil(picture(LINES))))
    assert reason in text.problems[0]
    assert not text.transient


def test_too_many_pixels_are_refused_from_the_header():
    content = bytearray(saved(Image.new("L", (8, 8))))
    content[16:24] = struct.pack("!II", 50_000, 50_000)
    content[29:33] = struct.pack("!I", zlib.crc32(content[12:29]))
    assert "megapixels" in read_file(bytes(content)).problems[0]


def test_frames_up_to_the_limit_count_and_the_rest_is_reported():
    out, white = io.BytesIO(), Image.new("1", (8, 8), 1)
    picture(LINES).save(out, "TIFF", save_all=True, append_images=[white] * (limits.SCANS_MAX + 99))
    text = read_file(out.getvalue())
    assert "Pages 201 to 300 were not read" in text.problems[0]
    assert text.pages[0].text.startswith("Delivery Note")


def test_ocr_that_cannot_load_is_not_the_files_fault(monkeypatch):
    def broken():
        raise ImportError

    monkeypatch.setattr(ocr_models, "finder", broken)
    text = read_file(photo(LINES))
    assert text.transient
    assert not text.readable
