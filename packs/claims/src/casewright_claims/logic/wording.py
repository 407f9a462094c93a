"""How a desk writes to one case's customer: in which language, and with which words.

A letter is never in two languages. If the desk's own letter or a document's name is lacking in the
case's language, all of it is in the desk's.
"""

import operator
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from pydantic import Field

from casewright_claims.logic import names, phrases
from casewright_claims.logic.letter import (
    DESK_NAME,
    DOCUMENTS,
    Template,
    key_of,
    own_values,
    standard_letter,
    write_letter,
)
from casewright_claims.types.claim import Claim
from casewright_claims.types.policy import PolicyVersion, Requirement
from casewright_claims.types.result import Document
from casewright_claims.types.text import bare, listing, one_line
from casewright_contracts.languages import (
    ENGLISH,
    LANGUAGES,
    LOCALES,
    Language,
    Words,
    language_named,
    long_date,
)
from casewright_contracts.runs import Draft
from casewright_contracts.values import Frozen

LANGUAGE = "language"
"""The fact that names a case's language."""

REVIEW_THE_DRAFT = "Review the draft letter."
RECEIVED = "received_documents"
OTHER_FIELDS = {
    "status": "status",
    "region": "region",
    "policy_version": "policy_version",
    "claimant_email": "claimant_email",
    "email": "claimant_email",
}
"""Placeholders for the case's own fields, beyond those of `own_values`."""

_COMMON_WORDS = Words(
    "dear the your you we our please and for of to is are with thank regards need send",
    "sehr geehrte guten ihr ihre ihren ihnen wir uns bitte und für mit grüßen sie noch benötigen",
    "bonjour madame votre vos nous vous merci et pour les avec cordialement veuillez pièces",
    "sus usted gracias y el los las atentamente saludos saludo necesitamos envíe rogamos hola",
)
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,2})?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class DeskWording(Frozen):
    """A default is left out, so that it changes no stored desk's hash."""

    name: str | None = Field(default=None, exclude_if=operator.not_)
    language: Language | None = Field(default=None, exclude_if=operator.not_)
    letters: dict[Language, Template] = Field(default_factory=dict, exclude_if=operator.not_)

    def __bool__(self) -> bool:
        return bool(self.name or self.language or self.letters)


def desk_language(desk: DeskWording, notice: Template | None) -> Language:
    """A desk with no `language` writes in that of `notice.txt` if it is clear, else in English."""
    return desk.language or (written_in(notice.body) if notice else None) or ENGLISH


@lru_cache(maxsize=256)
def written_in(text: str) -> Language | None:
    """None unless it is plain to see."""
    words = set(re.findall(r"[^\W\d_]+", text.casefold()))
    found = Counter({each: len(words & set(_COMMON_WORDS[each].split())) for each in LANGUAGES})
    (language, most), (_, second) = found.most_common(2)
    return language if most >= max(3, 2 * second + 1) else None


class LetterInput(NamedTuple):
    """What `write_letter` needs beside the case."""

    template: Template
    documents: list[str]
    requests: dict[str, str]


@dataclass(frozen=True)
class Wording:
    claim: Claim
    policy: PolicyVersion | None
    desk: DeskWording
    notice: Template | None
    """The desk's own letter in its own language."""

    @cached_property
    def language(self) -> Language:
        return self._wished if self._wished and not self.obstacle else self._usual

    @cached_property
    def obstacle(self) -> str | None:
        """Why the case's language cannot be used."""
        wished = self._wished
        if not bare(self.claim.fact(LANGUAGE) or "") or wished == self._usual:
            return None
        if wished is None:
            return f"letters come only in {listing(LANGUAGES.values())}"
        if self._own_letter(self._usual) and not self._own_letter(wished):
            return f"the desk has no letter of its own in {LANGUAGES[wished]} (notice.{wished}.txt)"
        wanted = (each for each in self._required if each.applies(self.claim) is not False)
        if lacking := [f"'{each.name}'" for each in wanted if not _name_in(each, wished)]:
            return f"the policy has no {LANGUAGES[wished]} name for {listing(lacking)} (`names`)"
        return None

    def explained(self, explanation: str) -> str:
        """Adds why there is no letter, or none in the case's language."""
        if self.blanks:
            why = f"it needs {listing(self.blanks)}, which the case leaves blank"
            return (
                f"{explanation.replace(f' {REVIEW_THE_DRAFT}', '')} No letter was drafted: {why}."
            )
        if self.obstacle:
            why = f"not in the case's language: {self.obstacle}"
            return f"{explanation} The letter is in {LANGUAGES[self.language]}, {why}."
        return explanation

    @property
    def noun(self) -> str:
        """The desk's word for a case."""
        own, language = self.claim.case_noun, self.language
        other = own if language == self._usual else names.usual(names.ANY_CASE, language)
        return names.translated(own, language, names.CASES) or other

    def name(self, document: Document | Requirement) -> str:
        entries = (each for each in self._required if each.code == document.code)
        entry = next((each for each in entries if bare(each.name) == bare(document.name)), None)
        own = _name_in(entry, self.language) if entry else None
        return document.name if not own or bare(own) == bare(document.name) else own

    @cached_property
    def template(self) -> Template:
        language, noun = self.language, self.noun
        letter = self._own_letter(language) or standard_letter(
            self.claim, language, noun, is_signed=bool(self.desk.name)
        )
        used = {key_of(each["name"]) for each in letter.placeholders}
        used -= {*own_values(self.claim, language), key_of(DOCUMENTS)}
        values = {key: text for key in sorted(used) if (text := self._value(key))}
        if noun != self.claim.case_noun:
            values[key_of("case_noun")] = noun
        return letter.model_copy(update={"language": language, "values": values})

    @cached_property
    def blanks(self) -> list[str]:
        """The placeholders that would leave a hole in the letter."""
        values = own_values(self.claim, self.language) | self.template.values
        values[key_of(DOCUMENTS)] = DOCUMENTS
        needed = (each["name"] for each in self.template.placeholders if each["if_blank"] is None)
        return list(dict.fromkeys(one_line(n) for n in needed if not values.get(key_of(n))))

    def order(
        self, missing: Sequence[Document], requests: Mapping[str, Words]
    ) -> LetterInput | None:
        """None if the letter would have a hole. `requests` are by the documents' codes."""
        if self.blanks:
            return None
        said = {
            self.name(d): requests[d.code][self.language] for d in missing if d.code in requests
        }
        return LetterInput(self.template, [self.name(each) for each in missing], said)

    def letter(self, missing: Sequence[Document], requests: Mapping[str, Words]) -> Draft | None:
        order = self.order(missing, requests)
        return write_letter(order.template, self.claim, *order[1:]) if order else None

    @cached_property
    def _usual(self) -> Language:
        return desk_language(self.desk, self.notice)

    @cached_property
    def _wished(self) -> Language | None:
        named = self.claim.fact(LANGUAGE)
        return language_named(named) if named else None

    @property
    def _required(self) -> Sequence[Requirement]:
        return self.policy.required_documents if self.policy else ()

    def _own_letter(self, language: Language) -> Template | None:
        return self.desk.letters.get(language) or (self.notice if language == self._usual else None)

    def _value(self, key: str) -> str:
        if key == key_of(DESK_NAME) and self.desk.name:
            return self.desk.name
        if key == key_of(RECEIVED):
            return ", ".join(self.claim.received_documents)
        fields = {name: name for name in self.claim.facts} | OTHER_FIELDS
        field = next((field for name, field in fields.items() if bare(name) == key), "")
        text = one_line(self.claim.fact(field) or "")
        if text in phrases.ANSWERS:
            return phrases.ANSWERS[text][self.language]
        if _ISO_DATE.fullmatch(text):
            with suppress(ValueError):
                return long_date(date.fromisoformat(text), self.language)
        return self._number(field, text) if _NUMBER.fullmatch(text) else text

    def _number(self, field: str, text: str) -> str:
        """Digits may be a policy number or a year, so only an amount is grouped."""
        from babel.numbers import format_decimal

        locale = LOCALES[self.language]
        if field == "amount" or field.endswith("_amount"):
            return format_decimal(Decimal(text), "#,##0.00" if "." in text else "#,##0", locale)
        tested = (condition for each in self._required for condition in each.when)
        if any(each.field == field and each.kind == "decimal" for each in tested):
            return format_decimal(Decimal(text), "0.##", locale)
        return text


def _name_in(requirement: Requirement, language: Language) -> str | None:
    given = requirement.names.get(language)
    return given or names.translated(requirement.name, language, names.DOCUMENTS)
