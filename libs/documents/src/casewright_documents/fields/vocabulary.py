"""The words of each language, from `languages/`, and the spelling in which they are compared."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import yaml

HAN = "\u3400-\u9fff"
FOLDER = Path(__file__).parent


class _Plain(dict[int, str]):
    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFKD", chr(code).casefold())
        letters = [part for part in parts if not unicodedata.combining(part)]
        self[code] = letters[0].lower()[0] if len(letters) == 1 else chr(code)
        return self[code]


_PLAIN = _Plain(
    {
        ord(each): to
        for to, alike in (("-", "–—−‐‑"), ("'", "’´`"), (" ", "\t\r\f"))
        for each in alike
    }
)


_DIGITS = str.maketrans("oli", "011")
_MISREAD = re.compile(
    r"(?<=[\d/])[oli]{1,2}(?=[\d/])|(?<![a-z])[oli](?=\d[/.-]\d)|(?<=\d)o(?=[.,][\do]{2})"
    r"|(?<=[\do][.,])(?:oo|o\d|\do)(?![a-z])|(?<=\d[\do]\d)o(?![a-z])|(?<=rm)o(?=\.\d)"
)


def fold(text: str) -> str:
    """Lower case without accents, character for character, so that offsets hold in the original."""
    return text.translate(_PLAIN)


def mend_digits(plain: str) -> str:
    """Folded text with the O and l that OCR puts in numbers made digits again."""
    return _MISREAD.sub(lambda match: match[0].translate(_DIGITS), plain)


def load(path: Path) -> Any:
    # Every value stays a text: `no` and `on` are words here.
    return yaml.load(path.read_text(encoding="utf-8"), yaml.CBaseLoader)


@cache
def languages() -> dict[str, Any]:
    return {path.stem: load(path) for path in sorted((FOLDER / "languages").glob("*.yaml"))}


def entries(listed: str) -> list[str]:
    return [entry for part in listed.split(",") if (entry := part.strip())]


@cache
def section(name: str) -> dict[str, list[str]]:
    """One section of all the languages' files together."""
    joined: dict[str, list[str]] = defaultdict(list)
    for language in languages().values():
        for key, listed in language.get(name, {}).items():
            joined[key] += entries(listed)
    return dict(joined)


@cache
def words(*kinds: str) -> frozenset[str]:
    return frozenset(fold(word) for kind in kinds for word in section("words")[kind])


@cache
def label_words() -> frozenset[str]:
    """Every word that some label holds. Next to a name, such a word is not a part of it."""
    labels = (label for listed in section("labels").values() for label in listed)
    return frozenset(word for label in labels for word in fold(label).replace("'", " ").split())
