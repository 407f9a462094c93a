"""Reading the desk's own letters."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from casewright_claims.logic.letter import BRACES, DESK_NAME, DOCUMENTS, Template, key_of
from casewright_claims.tools.importer import markup
from casewright_claims.tools.importer.folder import language_of_letter, named_file
from casewright_claims.types.text import listing
from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.languages import LANGUAGES, Language
from casewright_intake.faults import Faults
from casewright_intake.text import decode, quoted

NOTICE = "notice.txt"
TRANSLATIONS: dict[Language, str] = {each: f"notice.{each}.txt" for each in LANGUAGES}
NOTICE_BYTES_MAX = 16 * 1024

_SUBJECT = re.compile(r"(?:subject|betreff|objet|asunto)\s*[:：] *(\S.*)", re.IGNORECASE)
_PLACEHOLDERS_TOLD_MAX = 30


@dataclass(frozen=True)
class Notice:
    file: str
    written: str
    kept: str
    """With its HTML as it was written, so that reading it again gives the same letter."""
    letter: Template
    lost: Collection[str]
    """What its HTML asked for, and a letter cannot have."""

    def unknown(self, known: Collection[str]) -> Iterator[tuple[int, re.Match[str]]]:
        keys = set(map(key_of, known))
        for number, found in _braces(self.written):
            if key_of(found["name"]) not in keys:
                yield number, found

    def refuse_unknown(self, known: Collection[str]) -> None:
        faults, names = Faults(self.file), list(dict.fromkeys(known))
        choices = ", ".join(f"{{{each}}}" for each in names[:_PLACEHOLDERS_TOLD_MAX])
        for number, found in self.unknown(known):
            close = difflib.get_close_matches(
                found["name"][:100].casefold(), names, n=1, cutoff=0.7
            )
            fix = (
                f"Use one of {choices}; or import a table with such a column first; or double a"
                " brace to print it."
            )
            if key_of(found["name"]) == key_of(DESK_NAME):
                fix = "Give the desk a `name` first."
            elif close:
                fix = f"Did you mean {{{close[0]}}}? {fix}"
            faults.add(number, f"{quoted(found[0])} is not a placeholder. {fix}")
        faults.raise_any()


def read_notices(
    files: Mapping[str, bytes], kept: Mapping[str, str], encoding: str | None
) -> dict[str, Notice]:
    """By each file's usual name. The folder's take the place of those that are kept."""
    given = {NOTICE: named_file(files, "notice")}
    for path in sorted(filter(language_of_letter, files)):
        usual = f"notice.{language_of_letter(path)}.txt"
        if given.setdefault(usual, path) != path:
            message = f"{given[usual]} and {path} could each be that letter. Keep only one."
            raise BadInput(Problem(file=path, message=message))
    notices = {
        usual: read_notice(name, files[name], encoding)
        if (name := given.get(usual))
        else read_notice(usual, kept.get(usual, "").encode(), None)
        for usual in (NOTICE, *TRANSLATIONS.values())
    }
    return {usual: notice for usual, notice in notices.items() if notice}


def read_notice(name: str, content: bytes, encoding: str | None) -> Notice | None:
    """A letter's first line begins with `Subject:`, `Betreff:`, `Objet :` or `Asunto:`.

    An empty file brings the standard letter back. The import refuses a placeholder that is neither
    a column of the table nor a field of a stored case.

    The body may be HTML. Its paragraphs, line breaks, lists, headings, bold text and links are
    turned into text. Pictures, the layout of tables and other styles are left out, with a warning.
    """
    faults = Faults(name)
    if len(content) > NOTICE_BYTES_MAX:
        faults.add(None, f"the letter is larger than {NOTICE_BYTES_MAX // 1024} KiB. Shorten it.")
        faults.raise_any()
    text = decode(name, content, encoding)
    if not text.strip():
        return None
    first, _, written = text.lstrip().partition("\n")
    subject = _SUBJECT.fullmatch(first.strip())
    if subject is None:
        faults.add(1, "the first line must be the subject, like `Subject: About {case_id}`.")
    body, lost = markup.as_text(written, f"{{{DOCUMENTS}}}")
    if DOCUMENTS not in (found["name"] for found in BRACES.finditer(body)):
        faults.add(None, f"the letter needs {{{DOCUMENTS}}} where the documents are to be listed.")
    for number, found in _braces(text):
        if found["name"] is None:
            message = "is not a placeholder. Close it on its line, or double a brace to print it."
            faults.add(number, f"{quoted(found[0])} {message}")
    faults.raise_any()
    title = subject[1] if subject else ""
    kept = notice_text(Template(subject=title, body=written.strip("\n") + "\n"))
    if (plain := markup.as_text(title, "\n")[0]) != title:
        title = " ".join(plain.replace("*", "").split())
    return Notice(name, text, kept, Template(subject=title, body=body.strip("\n") + "\n"), lost)


def left_out(files: Mapping[str, bytes], notices: Collection[Notice]) -> Iterator[str]:
    for path in sorted(filter(language_of_letter, files)):
        if language_of_letter(path) not in LANGUAGES:
            yield f"{path} is left out: letters come only in {listing(LANGUAGES.values())}."
    for each in notices:
        if each.lost:
            hint = " For a logo, add logo.png to the folder." * ("pictures" in each.lost)
            yield (
                f"{each.file}: a letter keeps paragraphs, lists, links and bold text. Left out:"
                f" {'; '.join(each.lost)}.{hint}"
            )


def notice_text(letter: Template) -> str:
    return f"Subject: {letter.subject}\n\n{letter.body}"


def _braces(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    for number, line in enumerate(markup.without_unseen(text).split("\n"), start=1):
        yield from ((number, each) for each in BRACES.finditer(line) if each[0] not in ("{{", "}}"))
