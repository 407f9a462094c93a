"""A ZIP of documents. Nothing is written to disk."""

import io
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

from casewright_intake.documents import limits
from casewright_intake.documents.reading import Attachment, Reading, Unreadable, too_many
from casewright_intake.limits import MIB

_CLUTTER = {".ds_store", "thumbs.db", "desktop.ini"}
# Python unpacks the other methods without a bound, whatever size is asked for.
_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def read(content: bytes, reading: Reading) -> Sequence[Attachment]:
    archive = open_archive(content)
    members = [member for member in archive.infolist() if not _is_clutter(member)]
    if not members:
        raise Unreadable("The ZIP file is empty. Ask for it again.")
    return [Attachment(member.filename, partial(unpack, archive, member)) for member in members]


def open_archive(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > limits.EXPANDED_BYTES_MAX:
        raise Unreadable(too_many(limits.EXPANDED_BYTES_MAX // MIB, "MiB once unpacked"))
    return archive


def unpack(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, bytes_max: int = limits.FILE_BYTES_MAX
) -> bytes:
    if member.flag_bits & 1:
        raise Unreadable("The ZIP file is encrypted with a password. Ask for a copy without one.")
    if member.compress_type not in _BOUNDED:
        raise Unreadable("The ZIP file is packed in an unusual way. Unpack it and send its files.")
    if member.file_size > bytes_max:
        raise Unreadable(too_many(bytes_max // MIB, "MiB once unpacked"))
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def _is_clutter(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    hidden = "__MACOSX" in path.parts or path.name.startswith(("._", "~$"))
    return member.is_dir() or hidden or path.name.lower() in _CLUTTER
