"""Reading a desk's logo, which goes out with every mail and so must be small."""

import base64
import binascii
import io
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.letterheads import Logo, LogoType
from casewright_contracts.values import sha256

if TYPE_CHECKING:
    from PIL.Image import Image

NAMES: dict[LogoType, str] = {"image/png": "logo.png", "image/jpeg": "logo.jpg"}
"""Under which one is kept among the settings files, as a `data:` URL."""

GIVEN_BYTES_MAX = 2 * 1024 * 1024
SIDE_PIXELS_MAX = 4000
SENT_BYTES_MAX = 100 * 1024
SHOWN_PIXELS_MAX = (240, 80)

_READ = (*NAMES.values(), "logo.jpeg")
_UNSUPPORTED = ("logo.svg", "logo.gif", "logo.webp", "logo.bmp", "logo.tif", "logo.tiff")
_TURNED = 0x0112
"""The EXIF tag by which a photo lies on its side. Not all mail programs heed it."""


class LogoFile(NamedTuple):
    """A logo is a PNG or JPEG of up to 2 MiB and 4,000 pixels a side. One over 100 KiB is shrunk.

    An empty `logo.png` or `logo.jpg` removes the desk's logo.
    """

    logo: Logo
    content: bytes

    @property
    def as_setting(self) -> dict[str, str]:
        media_type = self.logo.media_type
        encoded = base64.b64encode(self.content).decode()
        return {NAMES[media_type]: f"data:{media_type};base64,{encoded}"}


def is_logo(path: str) -> bool:
    return path.casefold() in (*_READ, *_UNSUPPORTED)


def find_logo(files: Mapping[str, bytes], kept: Mapping[str, str]) -> LogoFile | None:
    """The folder's, or else the one that is kept. An empty file stands for none."""
    given = {path: files[path] for path in files if path.casefold() in _READ}
    given = given or {name: kept[name].encode() for name in NAMES.values() if name in kept}
    filled = sorted(path for path, content in given.items() if content.strip())
    if len(filled) > 1:
        message = f"{' and '.join(filled)} could each be the logo. Keep only one."
        raise BadInput(Problem(file=filled[0], message=message))
    return _read(filled[0], given[filled[0]]) if filled else None


def unsupported_logos(files: Mapping[str, bytes]) -> list[str]:
    if any(path.casefold() in _READ for path in files):
        return []
    why = "is left out, since not all mail programs show its type. Save it as logo.png."
    return [f"{path} {why}" for path in files if path.casefold() in _UNSUPPORTED]


def content_of(setting: str) -> bytes:
    return base64.b64decode(setting.partition(",")[2])


@lru_cache(maxsize=8)
def _read(name: str, content: bytes) -> LogoFile:
    from PIL import Image

    def refusal(why: str) -> BadInput:
        return BadInput(Problem(file=name, message=why))

    try:
        if content.startswith(b"data:"):
            content = content_of(content.decode())
        if len(content) > GIVEN_BYTES_MAX:
            raise refusal(f"a logo has at most {GIVEN_BYTES_MAX >> 20} MiB. Save a smaller one.")
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as image:
            if max(image.size) > SIDE_PIXELS_MAX:
                raise refusal(f"a logo has at most {SIDE_PIXELS_MAX:,} pixels a side. Shrink it.")
            image.load()
            return _fit_to_send(image, content)
    except (OSError, SyntaxError, ValueError, binascii.Error, Image.DecompressionBombError):
        raise refusal("this is no whole PNG or JPEG picture. Save the logo as one.") from None


def _fit_to_send(image: "Image", content: bytes) -> LogoFile:
    from PIL import ImageOps

    is_png, (widest, highest) = image.format == "PNG", SHOWN_PIXELS_MAX
    size, is_fit = image.size, image.getexif().get(_TURNED, 1) == 1 and image.mode != "CMYK"
    # Twice the size at which it is shown, for sharp screens.
    for factor in (2, 1):
        if is_fit and len(content) <= SENT_BYTES_MAX:
            break
        small = ImageOps.exif_transpose(image).convert("RGBA" if is_png else "RGB")
        small.thumbnail((widest * factor, highest * factor))
        small.info.clear()
        small.save(saved := io.BytesIO(), "PNG" if is_png else "JPEG", quality=90)
        content, size, is_fit = saved.getvalue(), small.size, True
    scale = min(1, widest / size[0], highest / size[1])
    logo = Logo(
        sha256=sha256(content),
        media_type="image/png" if is_png else "image/jpeg",
        width=max(1, round(size[0] * scale)),
        height=max(1, round(size[1] * scale)),
    )
    return LogoFile(logo, content)
