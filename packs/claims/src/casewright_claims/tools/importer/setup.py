"""What the console needs to set a desk up: a look at a table, templates, and a letter's preview."""

from collections.abc import Mapping
from datetime import date

from casewright_claims.logic.letter import Template, key_of, write_letter
from casewright_claims.logic.wording import DeskWording, Wording
from casewright_claims.tools.importer import letters
from casewright_claims.tools.importer.cases import STATUS_AS_WRITTEN
from casewright_claims.tools.importer.changes import stored_claims
from casewright_claims.tools.importer.columns import case_fields
from casewright_claims.tools.importer.folder import takes
from casewright_claims.tools.importer.matching import Matching, find_table, no_table
from casewright_claims.tools.importer.notice import NOTICE, notice_text, read_notice
from casewright_claims.tools.importer.settings import Settings, kept_settings, read_settings
from casewright_claims.types.claim import Claim
from casewright_contracts.imports import DeskTemplate, ImportField, Outline, SetupChoices
from casewright_contracts.languages import LANGUAGES, Language
from casewright_contracts.runs import Draft
from casewright_contracts.tools import CASE, Setup, Stored
from casewright_documents.model import BUILT_IN
from casewright_intake.dates import DateOrder, date_readings
from casewright_intake.files import packaged_folder

_TEMPLATES = {
    "motor": ("Motor claim", "Claim form, photo ID and police report; more for large claims."),
    "mortgage": ("Mortgage", "Photo ID, proof of income and of address, and bank statements."),
    "onboarding": ("Onboarding", "Photo ID and a recent proof of address."),
}
_CASES_SAMPLED = 200
_POLICY_FIELD = "policy_id"
_NOT_TESTED = ("case_id", "version", "received_documents")


def outline(files: Mapping[str, bytes], stored: Stored) -> Outline:
    settings = read_settings(files, kept_settings(stored))
    if (table := find_table(files, settings)) is None:
        raise no_table()
    use = Matching(table, settings).use(with_guesses=True)
    header = next((each.header for each in use.columns if each.field == "incident_date"), None)
    cells = table.cells(table.header.cells.index(header)) if header else []
    return Outline(
        table=use,
        dates=_date_order(set(cells)),
        policies=tuple(policy.versions[0].id for policy in settings.policies.by_id.values()),
        policy_field=_POLICY_FIELD,
        settings=settings.texts,
    )


def choices(stored: Stored) -> SetupChoices:
    templates = tuple(_template(name) for name in _TEMPLATES)
    settings = read_settings({}, kept_settings(stored) or templates[0].files)
    fields = {each.name: each for each in case_fields(settings) if each.name not in _NOT_TESTED}
    ids = stored.ids(CASE)
    claims = stored_claims(stored, ids[:: len(ids) // _CASES_SAMPLED + 1]).values()
    facts = sorted({name for claim in claims for name in claim.facts} - {STATUS_AS_WRITTEN})
    standard = {each: notice_text(_wording(settings, each, None).template) for each in LANGUAGES}
    for name in facts:
        fields.setdefault(name, ImportField(name=name, label=name.replace("_", " ").capitalize()))
    return SetupChoices(
        templates=templates,
        document_types={code: code.replace("_", " ").capitalize() for code in BUILT_IN},
        fields=tuple(fields.values()),
        policy_field=_POLICY_FIELD,
        placeholders=tuple(letters.placeholders(settings, facts)),
        standard_letter=standard[settings.language],
        language=settings.language,
        standard_letters=standard,
    )


def preview(text: str, language: Language | None, stored: Stored) -> Draft:
    """A field that the made-up case lacks is shown by its name."""
    settings = read_settings({}, kept_settings(stored))
    notice = read_notice(NOTICE, text.encode(), None)
    letters.refuse_unknown_placeholders([notice] if notice else [], settings, (), stored)
    wording = _wording(settings, language or settings.language, notice.letter if notice else None)
    values = wording.template.values | {key_of(name): f"[{name}]" for name in wording.blanks}
    template = wording.template.model_copy(update={"values": values})
    documents = wording.policy.required_documents[:2] if wording.policy else ()
    return write_letter(template, wording.claim, list(map(wording.name, documents)), {})


def _wording(settings: Settings, language: Language, letter: Template | None) -> Wording:
    version = next(iter(settings.policies.by_id.values())).versions[-1]
    desk = DeskWording(name=settings.wording.name, language=language)
    return Wording(_example(settings), version, desk, letter)


def _example(settings: Settings) -> Claim:
    return Claim(
        case_id="1042",
        policy_id=next(iter(settings.policies.by_id)),
        incident_date=date(2026, 3, 14),
        claimant="Alex Morgan",
        insured_ref="AB12 CDE",
        case_noun=settings.noun,
        facts={"amount": "1800.50"},
    )


def _template(name: str) -> DeskTemplate:
    folder = packaged_folder("casewright_claims", f"templates/{name}")
    files = {path: content.decode() for path, content in folder.items()}
    title, summary = _TEMPLATES[name]
    return DeskTemplate(name=name, title=title, summary=summary, files=files)


def _date_order(cells: set[str]) -> DateOrder | None:
    shown: set[str] = set()
    for cell in cells:
        try:
            readings = date_readings(cell)
        except ValueError:
            continue
        shown.update(readings if len(readings) == 1 else ())
    return "dmy" if shown == {"dmy"} else "mdy" if shown == {"mdy"} else None


SETUP = Setup(takes, outline, kept_settings, choices, preview)
