"""Finds a person's name in a text, in the ways that people and OCR write it."""

import re
from collections.abc import Iterator, Sequence

from anyascii import anyascii

from casewright_documents.fields.dates import months
from casewright_documents.fields.layout import Span
from casewright_documents.fields.names import (
    WORDS_MAX,
    Name,
    NameWord,
    given_names,
    is_slip,
    lost_accent,
    people_in,
    shape,
    unfitting_titles,
    words_of,
)
from casewright_documents.fields.vocabulary import HAN, fold, label_words, words

_HAN_NAME = re.compile(rf"[{HAN}]{{2,6}}")


class _Search:
    """One name in one text. It starts from each surname, and looks to both sides."""

    def __init__(self, name: Name, text: str, scanned: bool) -> None:
        self.name, self.scanned, self.words = name, scanned, words_of(text)

    def spans(self) -> Iterator[Span]:
        for at, word in enumerate(self.words):
            for first, last in self._around(at, word):
                if self._stands_alone(first, last) and not self._relative(first, last):
                    yield self.words[first].start, self.words[last].end

    def _around(self, at: int, word: NameWord) -> Iterator[Span]:
        if word.shapes & self.name.joined or self._after_title(word):
            yield at, at
        last = at
        if (
            self._close(at + 1)
            and shape(word.plain + self.words[at + 1].plain) in self.name.surnames
        ):
            last = at + 1
        elif not (word.shapes & self.name.surnames or self._same(self.name.rest[-1], word, 6)):
            # María García López is also María García, but is not María García Pérez.
            if word.initial or not any(self._same(own, word, 6) for own in self.name.rest):
                return
            if self._stranger(at + 1):
                return
        yield from ((first, last) for first in self._given_before(at))
        yield from ((at, end) for end in self._given_after(at, last))

    def _after_title(self, word: NameWord) -> bool:
        return any(
            word.plain[:size] in words("titles") and shape(word.plain[size:]) in self.name.joined
            for size in (2, 3, 4)
        )

    def _same(self, own: NameWord, word: NameWord, slip_from: int) -> bool:
        if own.shapes & word.shapes:
            return True
        a, b = own.plain, word.plain
        if self.scanned and lost_accent(own, word):
            return True
        if min(len(a), len(b)) < slip_from or a[0] != b[0]:
            return False
        if re.sub("(?<=[aou])e", "", a) == re.sub("(?<=[aou])e", "", b):
            return True
        # Another first or last letter makes another name: Decker and Becker, Roberto and Roberta.
        return self.scanned and a[-1] == b[-1] and is_slip(a, b)

    def _is_given(self, at: int) -> bool:
        own, word = self.name.given, self.words[at]
        if word.plain in months() and any(w.text.isdigit() for w in self.words[at + 1 : at + 2]):
            return self.words[at].gap == ", " and len(self.words[at + 1].gap) > 1
        if word.initial or own.initial:
            return word.plain[:1] == own.plain[:1] and not (self._known(at) and not word.initial)
        if own.plain != word.plain and {own.plain, word.plain} <= given_names().keys():
            return word.plain in given_names()[own.plain]
        return (
            self._same(own, word, 7)
            or word.plain in given_names().get(own.plain, ())
            or word.plain == own.plain + self.name.rest[0].plain
        )

    def _own(self, word: NameWord) -> bool:
        return any(
            word.plain[:1] == own.plain[:1]
            if word.initial or own.initial
            else own.shapes & word.shapes
            for own in self.name.rest
        )

    def _known(self, at: int) -> bool:
        plain = self.words[at].plain
        return plain in label_words() or plain in words("titles", "suffixes", "and", "firms")

    def _close(self, at: int) -> bool:
        """Whether this word follows the one before as the words of one name do."""
        gaps = ("", " ", "\xa0", "-", ".", ". ", ".-")
        return 0 < at < len(self.words) and self.words[at].gap in gaps

    def _plain(self, at: int) -> str:
        return self.words[at].plain if 0 <= at < len(self.words) else ""

    def _relative(self, first: int, last: int) -> bool:
        """Whether the words around a match show that a spouse, a parent or a child is meant."""
        head, after = self.words[first], self._plain(last + 1)
        if self.name.suffix and after in words("generations") and after != self.name.suffix:
            return True
        before = self._plain(first - 1) if self._close(first) else ""
        # Ana c/o Tom Becker, and Layla bint Omar Haddad.
        if before in words("child_of") or (before == "o" and self.words[first - 1].gap == "/"):
            return True
        if not head.initial or self.name.given.initial:
            return False
        if before in unfitting_titles(self.name.given.plain):
            return self._plain(first - 2) not in words("and", "titles")
        # M. and D. are titles too: M. Dupont Pierre is not Marie Dupont.
        return self._stranger(last + 1) and (
            head.plain in words("short_titles") or after in given_names()
        )

    def _stranger(self, at: int, *, before: bool = False) -> bool:
        """Whether the word next to a match looks like a part of somebody else's name."""
        if not self._close(at + before):
            return False
        word = self.words[at]
        if "." in self.words[at + before].gap and not self.words[at + before - 1].initial:
            return False
        if before and word.text == "M":
            return False
        return word.capital and (word.initial or not self._known(at)) and not self._own(word)

    def _middles_fit(self, between: Sequence[NameWord]) -> bool:
        named = [word for word in between if word.initial or word.plain not in words("particles")]
        if not all(word.capital for word in named) or len(named) > 3:
            return False
        if any(not w.initial and w.plain in words("titles", "and") for w in named):
            return False
        return len(self.name.rest) == 1 or not named or any(map(self._own, named))

    def _given_before(self, at: int) -> Iterator[int]:
        for first in range(at - 1, max(at - WORDS_MAX, -1), -1):
            gap = self.words[first + 1].gap
            if first == at - 2 and gap.strip(" ") == "/" and self._close(at):
                if self._is_given(first) and self._plain(first + 1) in given_names():
                    yield first
                return
            if not (self._close(first + 1) or (first == at - 1 and self._broken(first, at))):
                if self._in_three_cells(at - 2, at):
                    yield at - 2
                return
            if not self._is_given(first) or self._second_name(first):
                continue
            between = self.words[first + 1 : at]
            joins = [n for n, w in enumerate(between) if w.plain in words("and") and not w.initial]
            if joins:
                # John and Anna Smith, but not John Doe and Anna Smith.
                own, other = between[: joins[0]], between[joins[0] + 1 :]
                if all(w.initial or self._own(w) for w in own) and all(w.capital for w in other):
                    yield first
            elif self.words[first].initial and not self.name.given.initial:
                # M. Pierre Dupont is not Marie Dupont.
                spelt = [w for w in between if not w.initial and w.plain not in words("particles")]
                if all(map(self._own, spelt)) and self._middles_fit(between):
                    yield first
            elif self._middles_fit(between):
                yield first

    def _in_three_cells(self, first: int, last: int) -> bool:
        """Given name, middle initial and surname, as a form's boxes have them."""
        if first < 0 or self.words[first].initial or not self.words[first + 1].initial:
            return False
        in_row = not any(w.gap.strip(" |.") for w in self.words[first + 1 : last + 1])
        alone = not (self._stranger(first - 1, before=True) or self._stranger(last + 1))
        middle = self.words[first + 1 : last]
        return in_row and alone and self._is_given(first) and self._middles_fit(middle)

    def _second_name(self, at: int) -> bool:
        """Jean-Luc is not Luc, and neither Peter J nor Peter John is John."""
        if not self._stranger(at - 1, before=True):
            return False
        word = self.words[at]
        return word.initial or word.gap == "-" or self.words[at - 1].plain in given_names()

    def _broken(self, first: int, last: int) -> bool:
        """Whether two words are one name over two cells or two lines."""
        gap = self.words[last].gap
        if gap.strip(" |\t\r\n") or gap.count("\n") > 1:
            return False
        if self.words[first].initial or self.words[last].initial:
            return False
        return not self._stranger(first - 1, before=True)

    def _given_after(self, at: int, last: int) -> Iterator[int]:
        preceded = self._stranger(at - 1, before=True)
        if preceded and (self.words[at - 1].plain in given_names() or self.words[at - 1].initial):
            return
        for end in range(last + 1, min(last + 5, len(self.words))):
            word = self.words[end]
            comma = word.gap.strip(" ") in (",", "/", "，")
            if not (comma or self._close(end) or (end == last + 1 and self._broken(last, end))):
                return
            if not self._is_given(end):
                continue
            between, followed = self.words[last + 1 : end], self._stranger(end + 1)
            if word.initial and followed and self.words[end + 1].initial:
                followed = False
            if (preceded and followed) or (word.initial and (preceded or followed)):
                continue
            # Scott James Miller is not James Scott, though SCOTT James Miller may be.
            marked = comma or (self.words[at].text.isupper() and not word.text.isupper())
            if followed and not marked and self.words[at].plain in given_names():
                continue
            if all(self._own(w) or w.plain in words("particles", "titles") for w in between) or (
                not (preceded or followed or word.initial) and self._second_surname(between, comma)
            ):
                yield end

    def _second_surname(self, between: Sequence[NameWord], comma: bool) -> bool:
        """VIDAL GARCÍA, Inés. Or the second of two holders: Smith, John and Anna."""
        if len(between) == 2 and between[1].plain in words("and"):
            return "," in between[0].gap or between[0].plain in given_names()
        other = between[0]
        if len(between) > 1 or len(self.name.rest) > 1 or other.plain in given_names():
            return False
        return other.capital and "," not in other.gap and (comma or other.gap == "-")

    def _stands_alone(self, first: int, last: int) -> bool:
        """Whether these words name a person, and not a street, a firm or nothing at all."""
        head, tail = self.words[first], self.words[last]
        if head.text.islower() or tail.text.islower():
            typed_in = head.gap.rstrip(" ")[-1:] in (":", "\n") and not self._close(last + 1)
            if not typed_in or (last + 1 < len(self.words) and "@" in self.words[last + 1].gap):
                return False
        if self._close(first) and self.words[first - 1].plain in words("named_after"):
            return False
        after = last + 1
        if self._close(after) and self.words[after].plain in words("and"):
            after += 1
        if not self._close(after) or "." in self.words[after].gap:
            return True
        is_label = after + 1 < len(self.words) and ":" in self.words[after + 1].gap
        names_a_place = self.words[after].plain in words("streets", "firms")
        return is_label or not (names_a_place and self.words[after].capital)


def _han_spans(name: str, text: str) -> Iterator[Span]:
    """Chinese has no spaces, so 张伟 must be told from 张伟明 by what follows."""
    follows, places = tuple(words("after_name") | label_words()), tuple(words("streets", "firms"))
    for match in re.finditer(" {0,2}".join(name), text):
        after = text[match.end() : match.end() + 8]
        ends = len(name) > 2 or not re.match(f"[{HAN}]", after) or after.startswith(follows)
        if ends and not (re.match(f"[{HAN}]", after) and after.startswith(places)):
            yield match.span()


def name_span(name: str, text: str, *, scanned: bool = False) -> Span | None:
    """Where the text first names this person. A name of one word must be a whole cell or line."""
    packed = "".join(name.split())
    if _HAN_NAME.fullmatch(packed):
        if span := next(_han_spans(packed, text), None):
            return span
        # Many names share one pinyin, so it is compared with Latin letters only.
        text = re.sub(f"[{HAN}]", "_", text)
        name = f"{anyascii(packed[1:]).capitalize()} {anyascii(packed[0])}"
    people = people_in(name)
    if not people and len(packed) > 2:
        match = re.search(rf"(?m)(?:^|: ?|  )({re.escape(fold(name.strip()))})(?:$|  )", fold(text))
        return match.span(1) if match else None
    spans = (span for person in people for span in _Search(person, text, scanned).spans())
    return next(spans, None)
