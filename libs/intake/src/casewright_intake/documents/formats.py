"""Tells a file's format from its bytes."""

import io
import re
import zipfile
from typing import Literal

from casewright_intake.documents.collector import Unreadable
from casewright_intake.text import guess

Format = Literal[
    "pdf", "image", "word", "odt", "rtf", "zip", "mail", "outlook", "winmail", "signed", "text"
]

COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# Formats that are read, and that chardet has no media type for.
_SIGNATURES: tuple[tuple[re.Pattern[bytes], Format], ...] = (
    (re.compile(rb"II\+\0|MM\0\+|\0\0\0\x0cjP  "), "image"),  # BigTIFF and JPEG 2000.
    (re.compile(rb"\x78\x9f\x3e\x22"), "winmail"),
    (re.compile(rb"\{\\rtf"), "rtf"),
    # A sequence that starts with one of the content types of PKCS #7 or S/MIME.
    (
        re.compile(rb"\x30.{1,5}\x06.\x2a\x86\x48\x86\xf7\x0d\x01(?:\x07|\x09\x10\x01)", re.S),
        "signed",
    ),
)
_HEADER = re.compile(rb"([!-9;-~]+):")
_ENVELOPE = {b"from", b"to", b"subject", b"date"}
_TRANSPORT = {b"mime-version", b"received", b"message-id", b"content-type", b"return-path"}
_IMAGE = re.compile(r"image/(?:jpeg|png|gif|tiff|webp|bmp|hei[cf]|avif)")
_ZIPPED = re.compile(r"application/(?:zip|.*\+zip|java-archive|vnd\.o(?:penxml|asis))")
_ARCHIVE = re.compile(r"application/(?:gzip|zstd|vnd\.rar|x-(?:7z|bzip2|xz|tar))")
_SAVE_AS = "Save it as a PDF, or send a picture of it."


def format_of(content: bytes) -> Format:
    if not content or content.isspace():
        raise Unreadable("The file is empty. Ask for it again.")
    for pattern, found in _SIGNATURES:
        if pattern.match(content):
            return found
    if content.startswith(COMPOUND):
        return _compound(content)
    kind = guess(content[:8192]).media_type
    if _IMAGE.match(kind):
        return "image"
    if _ZIPPED.match(kind):
        return _zipped(content)
    if _is_mail(content):
        return "mail"
    # Some portals put a few bytes of their own before the header, and viewers accept that.
    if kind == "application/pdf" or re.search(rb"%PDF-\d\.\d\s*[%\d]", content[:1024]):
        return "pdf"
    if kind == "text/plain" and not content.startswith(b"%!PS"):
        return "text"
    raise Unreadable(_why_not_read(kind))


def _why_not_read(kind: str) -> str:
    instead = "which is not read. Send PDFs or pictures instead."
    if kind.startswith(("video/", "audio/")):
        return f"This is a video or a recording, {instead}"
    if _ARCHIVE.match(kind):
        return f"This is an archive other than ZIP, {instead}"
    return f"The file is damaged, or of a kind that is not read. {_SAVE_AS}"


def _zipped(content: bytes) -> Format:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = archive.namelist()
            kind = archive.open("mimetype").read(100) if "mimetype" in names else b""
    except zipfile.BadZipFile:
        message = "The Word or ZIP file is damaged or cut short. Ask for it again."
        raise Unreadable(message) from None
    if "[Content_Types].xml" in names and any(name.startswith("word/") for name in names):
        return "word"
    if b"opendocument.text" in kind or (not kind and {"content.xml", "styles.xml"} <= set(names)):
        return "odt"
    if {"[Content_Types].xml", "mimetype", "Index/Document.iwa"}.intersection(names):
        raise Unreadable(f"Of office files, only DOCX, ODT and RTF are read. {_SAVE_AS}")
    return "zip"


def _compound(content: bytes) -> Format:
    if "__substg1.0_".encode("utf-16-le") in content:
        return "outlook"
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise Unreadable("The file is encrypted with a password. Ask for a copy without one.")
    raise Unreadable(f"This is an old Office file (DOC or XLS), or a damaged one. {_SAVE_AS}")


def _is_mail(content: bytes) -> bool:
    names = set()
    for index, line in enumerate(content[:200_000].lstrip(b"\xef\xbb\xbf\r\n").splitlines()):
        if header := _HEADER.match(line):
            names.add(header[1].lower())
        elif not line:
            break
        elif not line.startswith((b" ", b"\t") if index else b"From "):
            return bool(names & _TRANSPORT and names & _ENVELOPE)
    if content[:24].lower() == b"content-type: multipart/":  # As Outlook stores a signed mail.
        return True
    if names & _TRANSPORT:
        return bool(names & _ENVELOPE) or b"mime-version" in names
    # A typed memo has such lines too, but no address in them.
    return len(names & _ENVELOPE) > 1 and bool(re.search(rb"(?im)^from:.*@", content[:200_000]))
