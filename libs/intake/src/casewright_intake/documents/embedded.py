"""What office documents hold besides their text: inserted files (OLE objects) and drawings.

ActiveX fields, large EMF or WMF drawings, and links to files that the document does not hold are
not read. Each is reported.
"""

import io

import olefile

from casewright_intake.documents.formats import COMPOUND

DRAWING_UNREAD = "A large drawing in it is not read. Save the document as a PDF, and send that."
LINK_UNREAD = "It links to a file that it does not hold. Ask for that file."
# A logo or a signature is smaller than a bank card.
_LARGE_SQUARE_POINTS = 240 * 150
# Acrobat keeps a PDF in the first, and Office a DOCX or XLSX in the second.
_WHOLE_FILES = ("CONTENTS", "Package", "package_stream")
_ANY_FILE = "\x01Ole10Native"


def file_in(content: bytes) -> bytes:
    """The file that an object wraps, or else the object, for its format to be read or reported."""
    if not content.startswith(COMPOUND):
        return content
    with olefile.OleFileIO(io.BytesIO(content)) as wrapper:
        for name in _WHOLE_FILES:
            if wrapper.exists(name):
                return bytes(wrapper.openstream(name).read())
        if wrapper.exists(_ANY_FILE):
            return packaged_file(wrapper.openstream(_ANY_FILE).read()[4:])
    return content


def packaged_file(native: bytes) -> bytes:
    """Windows' packager writes a label, a path, flags, a second path, and then the file."""
    if not native.startswith(b"\2\0"):  # Paint and others store the file as it is.
        return native
    _, _, rest = native[2:].split(b"\0", 2)
    start = 8 + int.from_bytes(rest[4:8], "little") + 4
    return rest[start : start + int.from_bytes(rest[start - 4 : start], "little")]


def is_large(width_points: float, height_points: float) -> bool:
    return width_points * height_points > _LARGE_SQUARE_POINTS
