"""Whether a mail says no more than that something is attached.

It goes by the words that are known to be harmless. Any other may be a withdrawal, a complaint or a
new address, so a mistake here costs a person a glance and never loses what a customer said.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import yaml
from anyascii import anyascii
from rapidfuzz import process
from rapidfuzz.distance import OSA

LENGTH_MAX = 5000
SIGNATURE_LINES_MAX = 12
SIGNATURE_WORDS_MAX = 10
MISTYPED_LETTERS_MIN = 6

_WORD = re.compile(r"[A-Za-z]+")
_PICTOGRAM = re.compile("[\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]")
_QUOTED_HEADER = re.compile(
    r"\W*[\w-]+(?: \w+)?\s?:.*|.*(?:@|wrote|schrieb|a ecrit|escribio).*|\W*-{2,}.*"
)
_CONTACT = re.compile(r"\S+@\S+|(?:https?://|www\.)\S+|\[(?:cid|image):[^\]]*\]|<[^<>]+\.\w{3,4}>")
_NAME = r"(?:[ ,]+[A-Z][\w.'-]*){0,4}"


def is_cover_note(text: str, names: Iterable[str] = ()) -> bool:
    """A mail says no more than "attached" if all its words are on a list of harmless ones.

    The list has greetings, thanks, names of documents and people, and a signature, in English,
    German, French and Spanish. Any other word, a question, or a line typed into or below the quoted
    letter sends the case to a person.
    """
    # `names` are those of the sender, the case and its documents, in any form.
    if len(text) > LENGTH_MAX:
        return False
    known = _words_of(names)
    lines = list(_said(_CONTACT.sub(" ", anyascii(_PICTOGRAM.sub(" ", text)))))
    if any("?" in line or _pattern("alarming").search(_without(known, line)) for line in lines):
        return False
    end = next((n for n, line in enumerate(lines) if _signs_off(line)), len(lines))
    if name := next((n for n, line in enumerate(lines) if n and _is_signed(line, known)), None):
        end = min(end, name)
    signature = lines[end + 1 : end + 1 + SIGNATURE_LINES_MAX]
    return all(
        _signs_off(line)
        or _is_harmless(line, known)
        or (line in signature and _is_name_or_address(line))
        for line in lines
    )


def typed_into(quoted: str, thread: Iterable[str]) -> str:
    """The lines of a quotation that none of the `thread`'s texts has: a reply below or amid it."""
    earlier = _words_of(thread)
    lines = (line for line in anyascii(quoted).splitlines() if not _is_header(line))
    return "\n".join(line for line in lines if not _words_of([_CONTACT.sub(" ", line)]) <= earlier)


def _is_header(line: str) -> bool:
    return bool(_QUOTED_HEADER.fullmatch(line)) and not re.match(r"\W*p\.?s\b", line, re.I)


def _words_of(texts: Iterable[str]) -> set[str]:
    return {word.lower() for text in texts for word in _WORD.findall(anyascii(text))}


def _said(text: str) -> Iterator[str]:
    """The lines, without what is mere courtesy or an employer's small print."""
    for paragraph in re.split(r"\n\s*\n", text):
        flat = " ".join(paragraph.split())
        if _pattern("confidential").search(flat) and _pattern("misdirected").search(flat):
            paragraph = "\n".join(_before_small_print(paragraph))
        for line in _pattern("courtesies").sub(" ", paragraph).splitlines():
            if line.strip():
                yield line.strip()


def _before_small_print(paragraph: str) -> Iterator[str]:
    for line in paragraph.splitlines():
        if _pattern("confidential").search(line) or _pattern("misdirected").search(line):
            return
        yield line


def _without(known: set[str], line: str) -> str:
    """A claimant may be called Law, but a "No-claims certificate" does not make "no" harmless."""
    return _WORD.sub(lambda w: "" if w[0].lower() in known and len(w[0]) > 4 else w[0], line)


def _signs_off(line: str) -> bool:
    return line == "--" or bool(re.fullmatch(rf"(?:{_source('closings')}){_NAME}[ ,.!]*", line))


def _is_signed(line: str, known: set[str]) -> bool:
    words = _WORD.findall(line)
    return len(words) > 1 and all(word.istitle() and word.lower() in known for word in words)


def _is_harmless(line: str, known: set[str]) -> bool:
    line = re.sub(rf"^(?:{_source('greetings')}){_NAME} *(?:[,:!]|$)", "", line)
    line = re.sub(rf"(?:{_source('closings')}),{_NAME}[ .!]*$", "", line)
    return all(
        word.lower() in _harmless()
        or word.lower() in known
        or _is_mistyped(word.lower())
        # Dan for Daniel, and an initial.
        or (word.istitle() and any(name.startswith(word.lower()) for name in known))
        for word in _WORD.findall(line)
    )


def _is_mistyped(word: str) -> bool:
    """Of a short word, one slip makes another word."""
    return len(word) >= MISTYPED_LETTERS_MIN and bool(
        process.extractOne(word, _harmless(), scorer=OSA.distance, score_cutoff=1)
    )


def _is_name_or_address(line: str) -> bool:
    words = _WORD.findall(line)
    in_lower_case = sum(word.islower() and len(word) > 3 for word in words)
    is_short = len(words) <= SIGNATURE_WORDS_MAX and in_lower_case <= 2
    return is_short and not _pattern("in_sentences").search(line)


@cache
def _lists() -> dict[str, list[str]]:
    lists: dict[str, list[str]] = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    return lists


@cache
def _harmless() -> frozenset[str]:
    return frozenset(word for line in _lists()["harmless"] for word in line.split())


def _source(name: str) -> str:
    return "(?i:" + "|".join(_lists()[name]).replace(" ?", r"\s*").replace(" ", r"\s+") + ")"


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"\b{_source(name)}(?![A-Za-z])")
