"""The languages in which customers are written to, and text that exists in all of them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from typing import Literal

Language = Literal["en", "de", "fr", "es"]
LANGUAGES: dict[Language, str] = {"en": "English", "de": "German", "fr": "French", "es": "Spanish"}
ENGLISH: Language = "en"

LOCALES: dict[Language, str] = {"en": "en_GB", "de": "de_DE", "fr": "fr_FR", "es": "es_ES"}
"""Babel's, which is imported where it is used: most processes never write a letter."""

_OTHER_NAMES: dict[Language, str] = {
    "en": "en eng",
    "de": "de deu ger",
    "fr": "fr fra fre",
    "es": "es spa castellano",
}
_FEMININE_IN_GERMAN = re.compile(r"(e|ung|heit|keit|schaft|ion|tät|ei|ur|unft|hypothek)$")


@dataclass(frozen=True)
class Words:
    """One text in every language. As a string, it is the English one."""

    en: str
    de: str
    fr: str
    es: str

    @classmethod
    def each(cls, say: Callable[[Language], str]) -> "Words":
        return cls(*map(say, LANGUAGES))

    @classmethod
    def same(cls, text: str) -> "Words":
        """What a person wrote, which nothing can translate."""
        return cls(text, text, text, text)

    @classmethod
    def join(cls, parts: Iterable["Words"], joint: str = " ") -> "Words":
        given = list(parts)
        return cls.each(lambda language: joint.join(filter(None, (p[language] for p in given))))

    def fill(self, **values: object) -> "Words":
        """Puts in the values, and translates those that are dates or `Words`."""
        return Words.each(lambda language: self.say(language, **values))

    def say(self, language: Language, /, **values: object) -> str:
        return self[language].format_map({k: _said(v, language) for k, v in values.items()})

    def __getitem__(self, language: Language) -> str:
        return str(getattr(self, language))

    def __str__(self) -> str:
        return self.en

    def __bool__(self) -> bool:
        return bool(self.en)


NOTHING = Words.same("")


def _said(value: object, language: Language) -> object:
    if isinstance(value, Words):
        return value[language]
    return long_date(value, language) if isinstance(value, date) else value


@lru_cache(maxsize=4096)
def long_date(day: date, language: Language) -> str:
    from babel.dates import format_date

    text = format_date(day, "long", LOCALES[language])
    return f"1er{text[1:]}" if language == "fr" and day.day == 1 else text


def listed(items: Iterable[Words]) -> Words:
    """`a, b and c`."""
    from babel.lists import format_list

    given = list(items)
    return Words.each(lambda to: format_list([each[to] for each in given], locale=LOCALES[to]))


def your(noun: str, language: Language) -> str:
    """The word before the noun, as a sentence begins with it. German goes by the noun's ending."""
    german = "Ihre" if _FEMININE_IN_GERMAN.search(noun.casefold()) else "Ihr"
    return Words("Your", german, "Votre", "Su")[language]


def language_named(text: str) -> Language | None:
    """A language is given by its code or its name: `de`, `de-CH`, `Deutsch` or `German`."""
    plain = unicodedata.normalize("NFKD", text[:100].casefold()).encode("ascii", "ignore").decode()
    first = next(iter(re.findall("[a-z]+", plain)), "")
    return next((each for each in LANGUAGES if each == first), None) or _names().get(first)


@cache
def _names() -> dict[str, Language]:
    from babel import Locale

    names = {name: code for code, others in _OTHER_NAMES.items() for name in others.split()}
    for locale in map(Locale.parse, LOCALES.values()):
        for code in LANGUAGES:
            name = unicodedata.normalize("NFKD", locale.languages[code].casefold())
            names[name.encode("ascii", "ignore").decode()] = code
    return names
