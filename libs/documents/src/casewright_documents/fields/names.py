"""The words of a name, and the spellings that count as the same."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, product
from typing import NamedTuple

from anyascii import anyascii
from rapidfuzz.distance import Levenshtein

from casewright_documents.fields.vocabulary import FOLDER, HAN, load, words

_LETTER = rf"(?:[^\W\d_{HAN}]|[\u0300-\u036f])"
_WORD = re.compile(
    rf"[{HAN}]+|[015]?{_LETTER}+(?:(?!['’][sS]\b)['’01568]{_LETTER}+)*(?:[01](?!\d))?"
    r"|[&+]|\d+"
)
_CAMEL = re.compile(r"(?<=[a-zà-ÿ])(?<!Mc)(?<!Mac)(?=[A-ZÀ-Þ][a-zà-ÿA-Z])")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_LOOK_ALIKES = str.maketrans("0158i", "olsbl", "'")
WORDS_MAX = 8
_NICKNAME = re.compile(r'(?<=\w )[("“][^\W\d_]{2,12}[)"”](?= \w)')


class NameWord(NamedTuple):
    start: int
    end: int
    text: str
    plain: str
    shapes: frozenset[str]
    gap: str
    """What stands between the word before and this one."""

    @property
    def initial(self) -> bool:
        return len(self.text) == 1 and self.text.isupper()

    @property
    def capital(self) -> bool:
        return self.text.lstrip("015")[:1].isupper()


def shape(plain: str) -> str:
    """The same for spellings that OCR confuses, and with or without doubled letters."""
    single = re.sub(r"([^l])\1", r"\1", plain.replace("vv", "w").replace("rn", "m"))
    return single.translate(_LOOK_ALIKES)


@lru_cache(maxsize=8192)
def _spellings(text: str) -> tuple[str, frozenset[str]]:
    lower = unicodedata.normalize("NFC", text.lower())
    plain = anyascii("maria" if lower == "mª" else lower).lower()
    return plain, frozenset({shape(plain), shape(anyascii(lower.translate(_UMLAUTS)).lower())})


@lru_cache(maxsize=32)
def words_of(text: str) -> tuple[NameWord, ...]:
    found: list[NameWord] = []
    last = 0
    text = _NICKNAME.sub(lambda match: "\0" * len(match[0]), text)
    for match in _WORD.finditer(text):
        start = match.start()
        for part in _CAMEL.split(match[0]):
            gap = re.sub("\0+ ", "", text[last:start]) if found else "\n"
            last = start + len(part)
            found.append(NameWord(start, last, part, *_spellings(part), gap))
            start = last
    return tuple(found)


@cache
def _listed_names() -> dict[str, list[list[str]]]:
    listed = load(FOLDER / "given_names.yaml")
    return {who: [group.split("/") for group in names.split()] for who, names in listed.items()}


@cache
def given_names() -> dict[str, set[str]]:
    """Each common given name, with its other forms."""
    forms = defaultdict(set)
    for full, *others in chain(*_listed_names().values()):
        forms[full].update(others)
        for other in others:
            forms[other].add(full)
    return dict(forms)


@lru_cache(maxsize=1024)
def unfitting_titles(given: str) -> frozenset[str]:
    """Mrs for Tom, and none for Chris."""
    users = {who for who, groups in _listed_names().items() if any(given in g for g in groups)}
    if users == {"men"}:
        return words("womens_titles")
    return words("mens_titles") if users == {"women"} else frozenset()


def lost_accent(own: NameWord, word: NameWord) -> bool:
    """OCR drops a letter with an accent or makes nonsense of it, but Miller is not Müller."""
    letters = unicodedata.normalize("NFC", own.text)
    pattern = "".join(e.lower() if e.isascii() else "[^aeiouy]?" for e in letters)
    return not letters.isascii() and len(word.plain) > 1 and bool(re.fullmatch(pattern, word.plain))


def is_slip(own: str, read: str) -> bool:
    """One letter lost or misread. One more, or another vowel, is how names differ from another."""
    if len(read) > len(own) or Levenshtein.distance(own, read, score_cutoff=1) > 1:
        return False
    if own in given_names() and read in given_names():
        return False
    return len(read) < len(own) or not any(
        a != b and {a, b} <= set("aeiouy") for a, b in zip(own, read, strict=True)
    )


class Name(NamedTuple):
    given: NameWord
    rest: tuple[NameWord, ...]
    """Middle names and surnames, which only their owner can tell apart."""
    surnames: frozenset[str]
    """The surname as one word with its particles or both its barrels."""
    joined: frozenset[str]
    """The whole name, as it reads without spaces."""
    suffix: str = ""


def _person(parts: Sequence[NameWord]) -> Name:
    given, *after = parts
    rest = [w for w in after[:-1] if w.initial or w.plain not in words("particles")] + after[-1:]
    tails = {"".join(word.plain for word in after[at:]) for at in range(len(after))}
    fronts = {given.plain, "".join(word.plain for word in parts[:-1])}
    joined = {a + b for tail in tails for f in fronts for a, b in ((f, tail), (tail, f))}
    if given.initial:
        joined = set()
    return Name(given, tuple(rest), frozenset(map(shape, tails)), frozenset(map(shape, joined)))


def people_in(name: str) -> list[Name]:
    """The people in a name as a case has it. `John and Anna Smith` is two."""
    groups: list[list[NameWord]] = [[]]
    for word in words_of(re.sub(r"\([^()]*\)", " ", name[:200])):
        if word.plain in words("and") and not word.initial:
            groups.append([])
        elif not word.text.isdigit():
            groups[-1].append(word)
    people: list[Name] = []
    for group in reversed(groups):
        parts = [w for w in group if w.initial or w.plain not in words("titles", "suffixes")]
        parts = (group if len(parts) == 1 and len(groups) == 1 else parts)[:WORDS_MAX]
        if len(parts) > 2 and parts[0].text == "M" and not parts[1].initial:
            people.append(_person(parts[1:]))
        turn = next((at for at, word in enumerate(parts) if at and "," in word.gap), 0)
        if not turn and parts and len(parts[0].text) > 1 and parts[0].text.isupper():
            turn = next((at for at, w in enumerate(parts) if not w.text.isupper()), 0)
        if not turn and len(parts) > 1 and parts[-1].initial and not parts[0].initial:
            turn = next(at for at, word in enumerate(parts) if word.initial)
        parts = parts[turn:] + parts[:turn]
        if len(parts) == 1 and people:
            parts.append(people[0].rest[-1])
        if len(parts) > 1:
            suffix = group[-1].plain if group[-1].plain in words("generations") else ""
            people.append(_person(parts)._replace(suffix=suffix))
    return people


def has_unfitting_title(name: str, written: str) -> bool:
    """Mr A Ross is not Amy Ross, though Mr and Mrs A Ross may be."""
    said = {word.plain for word in words_of(written) if not word.initial}
    unfitting = [said & unfitting_titles(each.given.plain) for each in people_in(name)]
    return bool(unfitting) and all(unfitting) and not said & words("and")


def may_be_shortened(name: str, written: str) -> bool:
    """Whether the surname is the same, and one given name may be short for the other."""
    for one, other in product(people_in(name), people_in(written)):
        short, full = sorted((one.given.plain, other.given.plain), key=len)
        stem = re.sub(r"(?<=..)(?:ie|ey|[iy])$", "", re.sub(r"(.)\1", r"\1", short))
        starts_alike = len(stem) > 1 and re.sub(r"(.)\1", r"\1", full).startswith(stem)
        if starts_alike and len(full) > len(short) + 1 and one.surnames & other.surnames:
            return True
    return False
