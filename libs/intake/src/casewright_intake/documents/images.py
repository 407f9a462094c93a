"""JPEG, PNG, TIFF, WebP, HEIC, GIF and BMP are read by OCR, however they are turned or skewed.

Every page of a TIFF is read, and the first frame of an animation.
"""

import io
import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pi_heif
from PIL import Image, ImageOps

from casewright_intake.documents import limits
from casewright_intake.documents.collector import Attachment, PageCollector, Unreadable
from casewright_intake.documents.scan import Scan, scan

pi_heif.register_heif_opener()
# The size is checked below. Pillow's own limit would refuse a modern phone's photos.
Image.MAX_IMAGE_PIXELS = None

# Left to itself, Pillow tries every format, and hands some to outside programs.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "HEIF", "AVIF", "JPEG2000")
_ICON_SIDE_MAX = 128
_LOGO_PIXELS_MAX = 150_000


def read(content: bytes, reading: PageCollector) -> Sequence[Attachment]:
    image = open_image(content)
    _add(scans_of(image, reading), _frames(image), reading)
    return ()


def read_attached(content: bytes, file: Attachment, reading: PageCollector) -> None:
    """As `read`, but the logos and icons of a signature are neither parts nor problems."""
    image = open_image(content)
    if is_icon(image):
        return
    logo = file.logo or (file.inline and is_logo_sized(image))
    scans = scans_of(image, reading)
    if logo and not says_much(scans[0]):
        return
    reading.begin("image", file.name)
    _add(scans, _frames(image), reading)


def frame(content: bytes, index: int) -> Image.Image:
    image = open_image(content)
    if index:
        image.seek(index)
    return _picture(image)


def open_image(content: bytes) -> Image.Image:
    Image.init()
    return Image.open(io.BytesIO(content), formats=[f for f in _FORMATS if f in Image.OPEN])


def is_icon(image: Image.Image) -> bool:
    return max(image.size) <= _ICON_SIDE_MAX or min(image.size) <= 16


def is_logo_sized(image: Image.Image) -> bool:
    banner = image.width > image.height * 3 and image.height <= 400
    return banner or image.width * image.height <= _LOGO_PIXELS_MAX


def says_much(found: Scan) -> bool:
    return len(found.lines) >= 3 or sum(len(line.text) for line in found.lines) >= 30


def scans_of(image: Image.Image, reading: PageCollector) -> list[Scan]:
    """Of as many of its pages as the limits allow."""
    count, scans = _frames(image), []
    for index in range(count):
        if not reading.spend_scan():
            break
        if count > 1:
            image.seek(index)
        scans.append(scan(_picture(image)))
    if not scans:
        raise Unreadable(reading.unscanned("This picture was not read."))
    return scans


def _frames(image: Image.Image) -> int:
    """Further frames of other formats are animation, previews or depth maps."""
    return getattr(image, "n_frames", 1) if image.format in ("TIFF", "HEIF") else 1


def _add(scans: list[Scan], frames: int, reading: PageCollector) -> None:
    for number, found in enumerate(scans, 1):
        reading.add(found.sheet)
        if problem := found.problem("The picture" if frames == 1 else f"Page {number}"):
            reading.report(problem)
    if len(scans) < frames:
        unread = f"Pages {len(scans) + 1} to {frames} were not read."
        reading.report(reading.unscanned(unread), always=True)
    elif all(found.blank for found in scans):
        reading.report("The picture is blank. Ask for it again.")


def _picture(image: Image.Image) -> Image.Image:
    """The current frame: upright, in RGB on white, and no larger than OCR needs."""
    pixels = image.width * image.height
    if pixels > limits.PIXELS_MAX:
        raise Unreadable(
            f"The picture has more than {limits.PIXELS_MAX // 10**6} megapixels. "
            "Save it at a lower resolution."
        )
    scale = min(1.0, math.sqrt(limits.SCAN_PIXELS / pixels))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    stretch = _fax_stretch(image)
    image.draft("RGB", size)
    picture = _plain(image)
    scale = min(1.0, math.sqrt(limits.SCAN_PIXELS / (picture.width * picture.height)))
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale * stretch))
    picture = picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=2.0)
    with suppress(Exception):  # A broken EXIF block is no reason to lose the picture.
        picture = ImageOps.exif_transpose(picture)
    if picture.mode == "RGBA":
        return _flattened(picture)
    return picture.convert("RGB")


def _fax_stretch(image: Image.Image) -> float:
    """A standard fax has half as many dots down the page as across it."""
    across, down = image.info.get("dpi", (1, 1))
    ratio = float(across) / float(down) if down else 1.0
    return ratio if image.format == "TIFF" and 1.5 < ratio < 2.5 else 1.0


def _plain(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Converting would clip every tone above 255 to white.
        tones = np.asarray(image, dtype=np.float32)
        return Image.fromarray((tones * (255 / max(tones.max(), 1))).clip(0).astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    image.load()
    return image if image.mode == mode else image.convert(mode)


def _flattened(picture: Image.Image) -> Image.Image:
    background = Image.new("RGB", picture.size, "white")
    background.paste(picture, mask=picture)
    return background
