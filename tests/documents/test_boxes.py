"""One word is printed in red. Its box must hold the red of the page's picture, and little more."""

import io

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from casewright_contracts.documents import FileText
from casewright_contracts.marks import mark_of, rectangles
from casewright_gateway.documents.highlights import marked
from casewright_intake.documents.page_images import page_image
from casewright_intake.documents.page_places import place_of
from casewright_intake.documents.read import read_file
from tests.documents.test_pdf import drawn, edited
from tests.support.specimens import form_pdf, mail, saved, text_pdf


def note(canvas):
    canvas.setFont("Helvetica", 16)
    canvas.drawString(70, 760, "Delivery note for the goods below")
    canvas.drawString(70, 720, "Signed by the driver on arrival")
    line = canvas.beginText(200, 500)
    for words, colour in [("Order number ", "black"), ("48213", "red"), (" of March", "black")]:
        line.setFillColor(colour)
        line.textOut(words)
    canvas.drawText(line)


def scan(degrees):
    page = pypdfium2.PdfDocument(drawn(note))[0].render(scale=1.5).to_pil().convert("RGB")
    return page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def sideways(canvas):
    canvas.translate(595, 200)
    canvas.rotate(90)
    canvas.translate(0, -300)
    note(canvas)


def pasted(canvas):
    canvas.drawString(60, 800, "Here is the note")
    canvas.drawImage(ImageReader(scan(4)), 150, 100, 400, 550)


def rotated(content):
    return edited(content, lambda document: document[0].set_rotation(90))


FILES = {
    "typed": lambda: drawn(note),
    "typed on a rotated page": lambda: rotated(drawn(note)),
    "typed sideways": lambda: drawn(sideways),
    "cropped": lambda: edited(drawn(note), lambda pdf: pdf[0].set_cropbox(50, 300, 500, 800)),
    "skewed scan": lambda: saved(scan(-7)),
    "turned scan": lambda: saved(scan(100)),
    "scan in part of a rotated page": lambda: rotated(drawn(pasted)),
}


def red_sides(jpeg):
    pixels = np.asarray(Image.open(io.BytesIO(jpeg)), dtype=int)
    ys, xs = np.nonzero(pixels[..., 0] - pixels[..., 1] > 100)
    height, width, _ = pixels.shape
    return [xs.min() / width, ys.min() / height, xs.max() / width, ys.max() / height]


@pytest.mark.parametrize("name", FILES)
def test_a_words_box_is_where_the_picture_shows_it(name):
    content = FILES[name]()
    text = read_file(content)
    [page] = text.pages
    assert [page.text[box.start : box.end] for box in page.boxes] == page.text.split()
    [box] = [box for box in page.boxes if page.text[box.start : box.end] == "48213"]
    shown = red_sides(page_image(content, place_of(text, 1)))
    assert [side / 10_000 for side in box[2:]] == pytest.approx(shown, abs=0.015)


def test_offsets_count_the_text_as_it_is_normalised():
    [page] = read_file(text_pdf(["Ofﬁce ½ … ﬂoor", "送货单 Ｎｏ\t48213"])).pages
    assert [page.text[box.start : box.end] for box in page.boxes] == page.text.split()


def test_a_form_fields_value_has_the_fields_box():
    [page] = read_file(form_pdf("Order", {"Name": "Ada Byron"})).pages
    boxes = {page.text[box.start : box.end]: box for box in page.boxes}
    label = next(box for word, box in boxes.items() if word.startswith("Name"))
    assert boxes["Ada Byron"].left > label.right
    assert boxes["Ada Byron"].top < label.bottom


def test_a_text_stored_without_boxes_opens_and_is_shown_upright():
    content = saved(scan(90))
    stored = read_file(content).model_dump_json(exclude={"pages": {0: {"boxes", "turn"}}})
    jpeg = page_image(content, place_of(FileText.model_validate_json(stored), 1))
    assert red_sides(jpeg) == pytest.approx([0.51, 0.39, 0.58, 0.41], abs=0.015)


def test_a_mark_covers_its_quotation_on_a_turned_scan_in_a_mail():
    content = mail("See the note.", {"a.pdf": text_pdf(["48213"]), "b.png": saved(scan(-96))})
    text = read_file(content)
    plain = page_image(content, place_of(text, 3))
    jpeg = marked(plain, text.pages[2], [mark_of("48213")])
    before, after = (np.asarray(Image.open(io.BytesIO(x)), dtype=int) for x in (plain, jpeg))
    ys, xs = np.nonzero(before[..., 2] - after[..., 2] > 100)
    height, width, _ = after.shape
    yellow = [xs.min() / width, ys.min() / height, xs.max() / width, ys.max() / height]
    assert yellow == pytest.approx(red_sides(plain), abs=0.015)


def test_a_quotation_has_a_rectangle_for_each_line_and_none_inside_other_numbers():
    [page] = read_file(text_pdf(["Bill", "Rope and tar\t19.00", "Due now\t9.00"])).pages
    [due] = rectangles(page, mark_of("9.00"))
    assert due == page.boxes[-1][2:]
    rope, price, _ = rectangles(page, mark_of("and tar 19.00 Due"))
    assert (rope.left, rope.right) == (page.boxes[2].left, page.boxes[3].right)
    assert price.bottom < due.top
    assert rectangles(page, mark_of("Pitch")) == rectangles(page, mark_of(" ")) == []
