import io
import random
from base64 import b64decode

from PIL import Image, ImageChops, ImageStat

from casewright_contracts.documents import FileText, Page, Part
from casewright_contracts.messages import FilesRead
from casewright_contracts.values import sha256
from casewright_intake.documents.page_images import JPEG_BYTES_MAX, page_image
from casewright_intake.documents.page_places import place_of
from tests.gateway.gateway import Gateway
from tests.gateway.library_pack import loan
from tests.support import specimens

LINES = ["Overdue notice", "The book Emma was due on 3 March.", "Please return it this week."]


def drawn(content, parts, number, **page):
    """`parts` gives the kind, name and page count of each."""
    owners = [index for index, (_, _, count) in enumerate(parts) for _ in range(count)]
    text = FileText(
        parts=[Part(kind=kind, name=name) for kind, name, _ in parts],
        pages=[Page(number=n + 1, part=p, **{"text": "", **page}) for n, p in enumerate(owners)],
    )
    jpeg = page_image(content, place_of(text, number))
    assert 0 < len(jpeg) <= JPEG_BYTES_MAX
    return Image.open(io.BytesIO(jpeg))


def difference(one, other):
    small = [each.convert("L").resize((60, 80), Image.Resampling.BOX) for each in (one, other)]
    return ImageStat.Stat(ImageChops.difference(*small)).mean[0]


async def test_a_tool_sees_the_pages_that_have_a_look_and_only_its_tenants(admin_url, tmp_path):
    mail = specimens.mail("See the notice.", {"notice.pdf": specimens.text_pdf(["A"], LINES)})
    async with Gateway(admin_url, tmp_path, tool_seconds=20).running() as gateway:
        await gateway.load(loan("L-1"), scans={"L-1/mail.eml": mail})
        await gateway.expect(FilesRead, 30)
        pages = [await gateway.read("look", sha256=sha256(mail), number=n) for n in range(5)]
        foreign = await gateway.read("look", tenant="tenant-b", sha256=sha256(mail), number=3)
    assert [bool(each.image) for each in pages] == [False, False, True, True, False]
    assert (foreign.image, foreign.error) == (None, None)
    first, second = (Image.open(io.BytesIO(b64decode(p.image.base64))) for p in pages[2:4])
    assert (second.format, second.height) == ("JPEG", 1568)
    assert ImageStat.Stat(second).mean < ImageStat.Stat(first).mean


def test_frames_and_attachments_of_one_name_are_told_apart():
    dark, grey, light = (Image.new("RGB", (600, 400), (n, n, n)) for n in (0, 128, 255))
    tiff = specimens.saved(dark, "TIFF", save_all=True, append_images=[grey])
    inner = specimens.zipped({"scan": specimens.saved(light)})
    content = specimens.zipped({"scan": tiff, "more.zip": inner})
    parts = [("unknown", "", 0), ("image", "scan", 2), ("unknown", "more.zip", 0)]
    parts.append(("image", "scan", 1))
    assert [drawn(content, parts, n).getpixel((9, 9))[0] for n in (1, 2, 3)] == [0, 128, 255]


def test_a_scan_that_lies_on_its_side_is_turned_upright():
    upright = specimens.picture(LINES)
    for degrees in (90, 180):
        content = specimens.saved(upright.rotate(degrees, expand=True))
        shown = drawn(content, [("image", "", 1)], 1, text=" ".join(LINES), ocr_confidence=0.9)
        assert difference(shown, upright) < 0.2


def test_a_noisy_photo_is_made_to_fit():
    noise = Image.frombytes("RGB", (1600, 1200), random.Random(1).randbytes(1600 * 1200 * 3))
    assert drawn(specimens.saved(noise, "BMP"), [("image", "", 1)], 1).width > 600
