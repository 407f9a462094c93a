"""Bytes in any usual encoding to text that is safe to store."""

import codecs
import re
import unicodedata

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.oversized import FILE_BYTES_MAX, MIB, is_note
from casewright_intake.code_pages import code_pages_for, guess_code_page

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BINARY_STARTS = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"PK\x03\x04")
_NOT_TEXT = (*_BINARY_STARTS, b"\xd0\xcf\x11\xe0")
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]{0,20}m"
    r"|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060"
    r"\ud800-\udfff\ufeff\ufffe\uffff]"
)
_ODD_SPACES = re.compile(r"[\x0b\x0c\xa0\u2007\u2009\u202f]")
_QUOTED_CHARS_MAX = 60
_DOUBTED_BYTES_MAX = 200_000


def decode(name: str, content: bytes, encoding: str | None = None) -> str:
    """Return clean text. `encoding` names the code page of a file that is not Unicode."""
    if is_note(content):
        message = f"the file is larger than {FILE_BYTES_MAX // MIB} MiB. Split it."
        raise BadInput(Problem(file=name, message=message))
    if content.startswith(_BINARY_STARTS):
        message = "this is a PDF, an image or an archive, where text was expected."
        raise BadInput(Problem(file=name, message=message))
    try:
        if wide := _wide_encoding(content):
            return clean(content.decode(wide, "surrogatepass"))
        return clean(_decode_narrow(content.removeprefix(codecs.BOM_UTF8), encoding))
    except UnicodeError:
        message = "the text is damaged, or in an unknown encoding. Save it again as UTF-8."
        raise BadInput(Problem(file=name, message=message)) from None


def encoding_doubts(content: bytes, encoding: str | None) -> list[str]:
    """A warning, if a file that `decode` has read could as well be in another code page."""
    if encoding or content.startswith(_NOT_TEXT) or _wide_encoding(content) or _is_utf8(content):
        return []
    legacy = [line for line in content.splitlines(keepends=True) if not _is_utf8(line)]
    chosen, *others = code_pages_for(b"".join(legacy))
    words = re.split(rb'[\s,;"]', b"".join(legacy)[:_DOUBTED_BYTES_MAX])
    for word in dict.fromkeys(words):
        read = word.decode(chosen, "replace")
        for other in others:
            if (otherwise := word.decode(other, "replace")) != read:
                return [
                    f"it is not in UTF-8, and was read as {chosen}, which gives {quoted(read)}."
                    f" If {quoted(otherwise)} is meant, set `encoding: {other}` in desk.yaml."
                ]
    return []


def clean(text: str) -> str:
    """Drop what a database refuses or nobody sees, and spell the rest in one way."""
    if text.isascii() and text.isprintable():
        return text
    text = _INVISIBLE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", _ODD_SPACES.sub(" ", text))


def quoted(text: str) -> str:
    """A user's value, short enough for a message."""
    return repr(text if len(text) <= _QUOTED_CHARS_MAX else text[:_QUOTED_CHARS_MAX] + "…")


def _wide_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    head = content[:4096]
    if b"\0" not in head:
        return None
    # Stray NULs do not make a file wide: its line ends, or all of its text, must be wide too.
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        text = head.decode(encoding, "replace")
        plain = sum("\0" < char < "\x7f" for char in text)
        if plain == len(text) or (plain > len(text) / 10 and ("\n" in text or "\r" in text)):
            return encoding
    return None


def _decode_narrow(content: bytes, encoding: str | None) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError:
        if encoding:
            return content.decode(encoding)
    # Rows pasted from another file can leave both UTF-8 and a code page in one.
    lines = content.splitlines(keepends=True)
    foreign = [line for line in lines if not line.isascii()]
    legacy = [line for line in foreign if not _is_utf8(line)]
    code_page = guess_code_page(b"".join(legacy))
    if len(legacy) > len(foreign) / 2:
        return content.decode(code_page)
    return "".join(line.decode("utf-8" if _is_utf8(line) else code_page) for line in lines)


def _is_utf8(line: bytes) -> bool:
    try:
        line.decode()
    except UnicodeDecodeError:
        return False
    return True
