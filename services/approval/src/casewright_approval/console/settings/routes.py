"""The pages on which a desk is set up: its requirements, letters and reminders."""

import io
import zipfile
from collections.abc import Awaitable, Callable, Mapping
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Form, Query, Response

from casewright_approval.console.desk.forms import Token
from casewright_approval.console.rendering import HEADERS, see_other
from casewright_approval.console.settings import files, letters, requirements
from casewright_approval.console.settings.files import DESK, POLICIES, as_list
from casewright_approval.console.settings.requirements import BadAnswer
from casewright_approval.console.visits import Visit, Visiting
from casewright_contracts.imports import DeskFiles, SettingsVersion
from casewright_contracts.languages import LANGUAGES, Language
from casewright_contracts.runs import Draft
from casewright_contracts.schedules import Unit
from casewright_contracts.values import Json
from casewright_intake.desk_settings.schedules import REMINDERS_MAX, parse_period
from casewright_intake.yaml_files import dump_yaml
from casewright_runtime.clock import now
from casewright_runtime.http.pages import Page
from casewright_runtime.http.problems import HttpProblem, not_found
from casewright_runtime.roles import Role

Version = Annotated[int, Query(ge=0, le=2**53)]
Position = Annotated[int, Query(ge=0)]
Answers = Mapping[str, str]

_PERIODS = ("escalate_after", "deadline", "upload_link")

router = APIRouter(prefix="/settings")


@router.get("")
async def overview(visit: Visiting) -> Response:
    return await _overview(visit, [])


@router.get("/templates")
async def templates(visit: Visiting) -> Response:
    return await files.templates_page(visit)


@router.post("/templates")
async def use_template(
    visit: Visiting,
    template: Annotated[str, Form()],
    remove_samples: Annotated[bool, Form()] = False,
    import_id: Annotated[Token | Literal[""], Form()] = "",
) -> Response:
    """The mapping, the letter and the reminders of a desk that has them stay."""
    visit.require(Role.IMPORT)
    choices = await files.choices(visit)
    offered = {each.name: each.files for each in choices.templates}
    if template not in offered:
        raise not_found("template", template)
    if remove_samples:
        await visit.console.clients.gateway.call(visit.caller, "DELETE", "/v1/samples")
    stored = await files.load(visit)
    own, new = (files.document(each, DESK) for each in (stored.files, offered[template]))
    defaults = {k: v for k, v in (own.get("defaults") or {}).items() if k != choices.policy_field}
    keys = new | own | {"case_noun": new.get("case_noun"), "defaults": defaults}
    changed = offered[template] | {DESK: files.with_keys(stored.files, keys)}
    await files.save(visit, stored.pack, stored.version, changed)
    return see_other(f"/console/import/{import_id}" if import_id else "/console/settings")


@router.post("/remove-samples")
async def remove_samples(visit: Visiting) -> Response:
    visit.require(Role.IMPORT)
    await visit.console.clients.gateway.call(visit.caller, "DELETE", "/v1/samples")
    return see_other("/console/import")


@router.api_route("/document", methods=["GET", "POST"])
async def document(
    visit: Visiting, version: Version, policy: Position, position: Position | None = None
) -> Response:
    """Without `position`, a document is added."""
    stored, choices = await _edited(visit, version), await files.choices(visit)
    policies = requirements.policies_of(stored.files)
    documents, types = _at(policies, policy)["required_documents"], choices.document_types
    entry = {} if position is None else _at(documents, position)

    def change(answers: Answers) -> Answers:
        place = len(documents) if position is None else position
        kept = [] if "remove" in answers else [requirements.edited_document(entry, answers, types)]
        documents[place : place + 1] = kept
        return {POLICIES: dump_yaml(policies)}

    async def values(answers: Answers) -> Json:
        labels = {each.name: each.label for each in choices.fields}
        rows = requirements.condition_rows(answers)
        named = filter(None, (answers.get(f"field-{number}") for number in rows))
        return {
            "policy": policies[policy],
            "is_new": position is None,
            "types": types,
            "fields": {name: name for name in named} | labels,
            "rows": rows,
            "operators": requirements.OPERATORS,
            "checks": requirements.CHECKS,
            "is_translated": any(answers.get(f"name-{each}") for each in LANGUAGES),
            "languages": LANGUAGES,
        }

    first = requirements.document_answers(entry, types)
    return await _form(visit, "document", stored, first, change, values)


@router.api_route("/policy", methods=["GET", "POST"])
async def policy(
    visit: Visiting, version: Version, policy: Position, copy: bool = False
) -> Response:
    stored = await _edited(visit, version)
    policies = requirements.policies_of(stored.files)
    old = _at(policies, policy)

    def change(answers: Answers) -> Answers:
        new = requirements.edited_policy(old, answers)
        if copy:
            requirements.end_before(old, new)
        elif new.get("id") != old["id"]:
            raise BadAnswer(
                "Cases name a policy by its id, so it cannot change. Add a copy instead."
            )
        policies[policy : policy + 1] = [old, new] if copy else [new]
        return {POLICIES: dump_yaml(policies)}

    async def values(_: Answers) -> Json:
        return {"is_copy": copy}

    first = requirements.policy_answers(old)
    if copy:
        first |= {"version": "", "effective_from": now().date().isoformat(), "effective_to": ""}
    return await _form(visit, "policy", stored, first, change, values)


@router.api_route("/letterhead", methods=["GET", "POST"])
async def letterhead(visit: Visiting, version: Version) -> Response:
    stored, usual = await _edited(visit, version), (await files.choices(visit)).language
    logo = await letters.uploaded_logo(visit)

    def change(answers: Answers) -> Answers:
        return letters.with_letterhead(stored.files, usual, answers, logo)

    async def values(_: Answers) -> Json:
        return {"languages": LANGUAGES, "logo": letters.logo_hash(stored.files)}

    first = letters.letterhead_answers(stored.files, usual)
    return await _form(visit, "letterhead", stored, first, change, values)


@router.api_route("/letter", methods=["GET", "POST"])
async def letter(visit: Visiting, version: Version, language: Language | None = None) -> Response:
    stored, choices = await _edited(visit, version), await files.choices(visit)
    chosen, own = language or choices.language, letters.own_letters(stored.files, choices.language)

    def change(answers: Answers) -> Answers:
        return letters.with_letter(stored.files, choices, chosen, answers)

    async def values(answers: Answers) -> Json:
        return {
            "placeholders": choices.placeholders,
            "languages": LANGUAGES,
            "language": chosen,
            "usual": choices.language,
            "own": own,
            **await _preview(visit, answers, chosen),
        }

    subject, _, body = (own.get(chosen) or choices.standard_letters[chosen]).partition("\n")
    first = {"subject": subject.removeprefix("Subject:").strip(), "body": body.strip()}
    return await _form(visit, "letter", stored, first, change, values)


@router.post("/letter/preview")
async def letter_preview(visit: Visiting, language: Language | None = None) -> Response:
    shown = await _preview(visit, await files.answers(visit), language)
    return visit.page("settings/letter_preview.html", **shown)


@router.api_route("/reminders", methods=["GET", "POST"])
async def reminders(visit: Visiting, version: Version) -> Response:
    stored = await _edited(visit, version)
    given = files.document(stored.files, DESK).get("follow_up") or {}

    def change(answers: Answers) -> Answers:
        schedule = {
            "remind_after": [
                text for n in range(REMINDERS_MAX) if (text := _period(answers, f"remind-{n}"))
            ],
            **{key: _period(answers, key) for key in _PERIODS},
            "holidays": answers.get("holidays", "").replace(",", " ").split(),
        }
        filled = {key: value for key, value in schedule.items() if value}
        return {DESK: files.with_keys(stored.files, {"follow_up": filled})}

    async def values(answers: Answers) -> Json:
        used = max((n + 1 for n in range(REMINDERS_MAX) if answers.get(f"remind-{n}")), default=0)
        return {"rows": range(min(used + 2, REMINDERS_MAX)), "units": get_args(Unit)[::-1]}

    periods = {f"remind-{n}": text for n, text in enumerate(as_list(given.get("remind_after")))}
    first = {"holidays": "\n".join(as_list(given.get("holidays")))}
    for key, text in (periods | {key: given.get(key) for key in _PERIODS}).items():
        if text:
            period = parse_period(text)
            first |= {key: str(period.count), f"{key}-unit": period.unit}
    return await _form(visit, "reminders", stored, first, change, values)


@router.post("/restore")
async def restore(visit: Visiting, version: Version, earlier: Version) -> Response:
    visit.require(Role.IMPORT)
    old, latest = await files.load(visit, earlier), await files.load(visit)
    await files.save(visit, old.pack, version, dict.fromkeys(latest.files, "") | old.files)
    return see_other("/console/settings")


@router.get("/download")
async def download(visit: Visiting, version: Version = 0, file: str | None = None) -> Response:
    """One file, or all of them as a ZIP."""
    stored = await files.load(visit, version or None)
    if file is None:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in stored.files.items():
                archive.writestr(name, letters.as_download(name, text))
        return _attachment(f"settings-{stored.version}.zip", content.getvalue())
    if file not in stored.files:
        raise not_found("file", file)
    return _attachment(file, letters.as_download(file, stored.files[file]))


async def _overview(visit: Visit, warnings: list[str]) -> Response:
    stored = await files.load(visit)
    if not stored.files:
        return await files.templates_page(visit)
    gateway = visit.console.clients.gateway
    versions = await gateway.get(visit.caller, "/v1/settings/versions", Page[SettingsVersion])
    desk, choices = files.document(stored.files, DESK), await files.choices(visit)
    return visit.page(
        "settings/overview.html",
        stored=stored,
        policies=requirements.policies_of(stored.files),
        desk=desk,
        schedule=desk.get("follow_up") or {},
        versions=versions.items,
        warnings=warnings,
        labels={each.name: each.label for each in choices.fields},
        languages=LANGUAGES,
        usual=choices.language,
        letters=letters.own_letters(stored.files, choices.language),
        logo=letters.logo_hash(stored.files),
        conditions=requirements.conditions,
        as_list=as_list,
    )


async def _edited(visit: Visit, version: int) -> DeskFiles:
    """The version that a form was opened on, so that its positions mean what they meant."""
    stored = await files.load(visit, version or None)
    if not stored.files:
        raise not_found("settings", str(version))
    return stored.model_copy(update={"version": version})


async def _form(
    visit: Visit,
    name: str,
    stored: DeskFiles,
    first: Answers,
    change: Callable[[Answers], Answers],
    values: Callable[[Answers], Awaitable[Json]],
) -> Response:
    """Shows a form, or saves it. One that is refused comes back as it was filled in."""
    visit.require(Role.IMPORT)
    answers, faults, status = first, [], 200
    if visit.request.method == "POST":
        answers = await files.answers(visit)
        try:
            saved = await files.save(visit, stored.pack, stored.version, change(answers))
        except BadAnswer as bad:
            faults, status = [str(bad)], 422
        except HttpProblem as problem:
            faults, status = _messages(problem), problem.status_code
        else:
            if saved.warnings:
                return await _overview(visit, saved.warnings)
            return see_other("/console/settings")
    page = await values(answers)
    return visit.page(f"settings/{name}.html", status, answers=answers, faults=faults, **page)


async def _preview(visit: Visit, answers: Answers, language: Language | None) -> Json:
    gateway = visit.console.clients.gateway
    body = {"text": letters.letter_text(answers), "language": language}
    try:
        draft = await gateway.post(visit.caller, "/v1/settings/letter-preview", Draft, json=body)
    except HttpProblem as problem:
        return {"draft": None, "preview_faults": _messages(problem)}
    return {"draft": draft, "preview_faults": []}


def _period(answers: Answers, key: str) -> str:
    return f"{answers[key]} {answers.get(f'{key}-unit', '')}" if answers.get(key) else ""


def _messages(problem: HttpProblem) -> list[str]:
    found = problem.extra.get("problems")
    messages = [each["message"] for each in found] if isinstance(found, list) else [problem.detail]
    return [each[:1].upper() + each[1:] for each in messages]


def _at(entries: list[Json], position: int) -> Json:
    if position >= len(entries):
        raise not_found("entry", str(position))
    return entries[position]


def _attachment(name: str, content: bytes) -> Response:
    headers = {**HEADERS, "Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)
