"""Between a desk's files and the forms for its letterhead and its letters."""

import base64
from collections.abc import Mapping

from starlette.datastructures import UploadFile

from casewright_approval.console.settings.files import DESK, NOTICE, document, with_keys
from casewright_approval.console.visits import Visit
from casewright_contracts.imports import SetupChoices
from casewright_contracts.languages import LANGUAGES, Language, language_named
from casewright_contracts.values import sha256
from casewright_intake.desk_settings import letterheads, logos

Files = Mapping[str, str]

_NO_LOGO = dict.fromkeys(logos.NAMES.values(), "")


def translation(language: Language) -> str:
    return f"notice.{language}.txt"


def letter_file(files: Files, language: Language, usual: Language) -> str:
    return (
        NOTICE if language == usual and translation(usual) not in files else translation(language)
    )


def own_letters(files: Files, usual: Language) -> dict[Language, str]:
    texts = {each: files.get(letter_file(files, each, usual)) for each in LANGUAGES}
    return {language: text for language, text in texts.items() if text}


def letter_text(answers: Mapping[str, str]) -> str:
    subject = " ".join(answers.get("subject", "").split())
    return f"Subject: {subject}\n\n{answers.get('body', '')}\n"


def with_letter(
    files: Files, choices: SetupChoices, language: Language, answers: Mapping[str, str]
) -> Files:
    """Beside a desk's own letter, the standard one in another language is used only if saved."""
    text, usual = letter_text(answers), choices.language
    is_default = language == usual or usual not in own_letters(files, usual)
    is_standard = "standard" in answers or (
        is_default and text == choices.standard_letters[language]
    )
    return {letter_file(files, language, usual): "" if is_standard else text}


def letterhead_answers(files: Files, usual: Language) -> dict[str, str]:
    desk = document(files, DESK)
    return {key: desk.get(key) or "" for key in letterheads.KEYS} | {"language": usual}


def with_letterhead(
    files: Files, usual: Language, answers: Mapping[str, str], logo: bytes
) -> Files:
    keys, changed = {key: answers.get(key) for key in letterheads.KEYS}, dict[str, str]()
    language = language_named(answers.get("language", "")) or usual
    if language != usual:
        # Each letter stays in its language: notice.txt is the one in the desk's.
        own, keys["language"] = own_letters(files, usual), language
        changed = {NOTICE: own.get(language, ""), translation(language): ""}
        changed[translation(usual)] = own.get(usual, "")
    if logo or "remove_logo" in answers:
        changed |= _NO_LOGO
    if logo:
        changed[logos.NAMES["image/png"]] = f"data:;base64,{base64.b64encode(logo).decode()}"
    return changed | {DESK: with_keys(files, keys)}


async def uploaded_logo(visit: Visit) -> bytes:
    """One byte more than is allowed is enough for the gateway to refuse it."""
    file = (await visit.request.form()).get("logo")
    return await file.read(logos.GIVEN_BYTES_MAX + 1) if isinstance(file, UploadFile) else b""


def logo_hash(files: Files) -> str | None:
    return next((sha256(logos.content_of(files[name])) for name in _NO_LOGO if name in files), None)


def as_download(name: str, text: str) -> bytes:
    return logos.content_of(text) if name in _NO_LOGO else text.encode()
