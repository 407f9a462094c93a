"""A ZIP of documents. Nothing is written to disk."""

import io
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from casewright_intake.documents import limits
from casewright_intake.documents.collector import Attachment, PageCollector, Unreadable, too_many
from casewright_intake.limits import MIB

_CLUTTER = {".ds_store", "thumbs.db", "desktop.ini"}
# Python unpacks the other methods without a bound, whatever size is asked for.
_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def read(content: bytes, reading: PageCollector) -> Sequence[Attachment]:
    archive = zipfile.ZipFile(io.BytesIO(content))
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


def xml_in(archive: zipfile.ZipFile, name: str) -> Element:
    """The tree without namespaces, which differ between Word's strict and usual formats."""
    markup = unpack(archive, archive.getinfo(name), limits.MARKUP_BYTES_MAX)
    if b"<!DOCTYPE" in markup:  # Office programs write none, and its entities can expand hugely.
        raise Unreadable("The document is damaged. Save it again, or as a PDF.")
    root = ElementTree.fromstring(markup)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
    return root


def _is_clutter(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    hidden = "__MACOSX" in path.parts or path.name.startswith(("._", "~$"))
    return member.is_dir() or hidden or path.name.lower() in _CLUTTER
