"""Text may be UTF-8, UTF-16 or UTF-32, with or without a byte-order mark.

Otherwise its code page is guessed: Windows 1250 to 1257, GBK, Big5, Shift JIS, Korean, Mac Roman or
DOS 850.
"""

import json
import re
import unicodedata
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.oversized import FILE_BYTES_MAX, MIB, is_note
from casewright_intake.files import YAML_SUFFIXES

UNKNOWN_TYPE = "application/octet-stream"

# Those that people's programs save in. Each rarer one would only add wrong guesses.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "mac-roman", "cp850"),
)
_FOREIGN_WORD = re.compile(r"[A-Za-z]{0,30}[^\x00-\x7f](?:[A-Za-z]|[^\x00-\x7f])*")
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]{0,20}m"
    r"|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060"
    r"\ud800-\udfff\ufeff\ufffe\uffff]"
)
_ODD_SPACES = re.compile(r"[\x0b\x0c\xa0\u2007\u2009\u202f]")
_QUOTED_CHARS_MAX = 60


class GuessedType(NamedTuple):
    media_type: str
    encoding: str | None


def guess(content: bytes) -> GuessedType:
    import chardet

    found = chardet.detect(
        content, max_bytes=len(content), include_encodings=_ENCODINGS, compat_names=False
    )
    return GuessedType(found["mime_type"] or UNKNOWN_TYPE, found["encoding"])


def decode(name: str, content: bytes, encoding: str | None = None) -> str:
    """Return clean text. `encoding` names the code page of a file that is not Unicode."""
    if is_note(content):
        message = f"the file is larger than {FILE_BYTES_MAX // MIB} MiB. Split it."
        raise BadInput(Problem(file=name, message=message))
    kind, guessed = _guess_unless_unicode(content)
    if kind not in ("text/plain", UNKNOWN_TYPE):
        message = "this is a PDF, an image or an archive, where text was expected."
        raise BadInput(Problem(file=name, message=message))
    chosen = guessed if _is_unicode(guessed) else encoding or guessed
    try:
        return clean(content.decode(chosen or "utf-8", "surrogatepass"))
    except UnicodeError:
        message = "the text is damaged, or in an unknown encoding. Save it again as UTF-8."
        raise BadInput(Problem(file=name, message=message)) from None


def encoding_warnings(name: str, content: bytes, encoding: str | None) -> list[str]:
    """No guess at a code page is safe, so the user is shown what it makes of the file's words."""
    is_yaml = name.lower().endswith(YAML_SUFFIXES)  # It is read before any setting is known.
    guessed = None if encoding and not is_yaml else _guess_unless_unicode(content).encoding
    if guessed is None or _is_unicode(guessed) or content.isascii():
        return []
    words = islice(_FOREIGN_WORD.finditer(content.decode(guessed, "replace")), 3)
    shown = ", ".join(dict.fromkeys(quoted(word[0]) for word in words))
    setting = "" if is_yaml else f", or name its encoding in desk.yaml, like `encoding: {guessed}`"
    return [
        f"{name}: it is not in UTF-8, and was read as {guessed}, which gives {shown}."
        f" If that is misspelt, save it as UTF-8{setting}."
    ]


def clean(text: str) -> str:
    """Drop what a database refuses or nobody sees, and spell the rest in one way."""
    if text.isascii() and text.isprintable():
        return text
    text = _INVISIBLE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", _ODD_SPACES.sub(" ", text))


def quoted(text: str) -> str:
    """A user's value, short enough for a message."""
    return repr(text if len(text) <= _QUOTED_CHARS_MAX else text[:_QUOTED_CHARS_MAX] + "…")


def _guess_unless_unicode(content: bytes) -> GuessedType:
    """chardet takes a while to load, and gives up on Unicode in which an emoji was cut in two."""
    unicode = json.detect_encoding(content)
    with suppress(UnicodeDecodeError):
        if "\0" not in content.decode(unicode, "surrogatepass"):
            return GuessedType("text/plain", unicode)
    return guess(content)


def _is_unicode(encoding: str | None) -> bool:
    return encoding is not None and encoding.startswith("utf")
