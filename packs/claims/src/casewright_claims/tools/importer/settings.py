"""A desk's settings files: those in the folder, and for the rest those that it has stored."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from casewright_claims.logic.letter import Template
from casewright_claims.logic.wording import DeskWording, desk_language
from casewright_claims.tools.importer import statuses
from casewright_claims.tools.importer.folder import EXPECTS, named_file, resembles
from casewright_claims.tools.importer.notice import (
    NOTICE,
    TRANSLATIONS,
    Notice,
    notice_text,
    read_notices,
)
from casewright_claims.tools.importer.policies import Policies, read_policies
from casewright_claims.types import records
from casewright_claims.types.claim import CLAIM
from casewright_claims.types.policy import Condition, PolicyVersion, Requirement
from casewright_claims.types.text import listing
from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.languages import LANGUAGES, Language, language_named
from casewright_contracts.letterheads import Stationery
from casewright_contracts.schedules import Period, Schedule
from casewright_contracts.tools import CASE, Stored
from casewright_contracts.values import Json
from casewright_intake.desk_settings import letterheads, schedules
from casewright_intake.desk_settings.logos import find_logo
from casewright_intake.table_parsing.layout import Layout, parse_layout
from casewright_intake.text import decode
from casewright_intake.yaml_files import Yaml, YamlMap, dump_yaml, load_yaml

POLICIES, DESK = "policies.yaml", "desk.yaml"

DESK_KEYS = (schedules.KEY, statuses.KEY, "case_noun", "language", *letterheads.KEYS)
"""Those of desk.yaml that are not about every table."""

_NOUN = re.compile(r"[^\W\d_](?:[^\W\d_]|[ '-]){0,39}")


class NothingStored:
    """For a folder that must be a whole desk by itself."""

    def settings(self) -> Mapping[str, str]:
        return {}

    def ids(self, kind: str) -> Sequence[str]:
        return ()

    def bodies(self, kind: str, ids: Collection[str]) -> Mapping[str, Json]:
        return {}


@dataclass(frozen=True)
class Settings:
    texts: dict[str, str]
    """By each file's usual name."""
    layout: Layout
    policies: Policies
    noun: str
    statuses: dict[str, bool]
    schedule: Schedule | None
    notices: dict[str, Notice]
    """By each file's usual name."""
    wording: DeskWording
    stationery: Stationery

    @property
    def notice(self) -> Template | None:
        return self.notices[NOTICE].letter if NOTICE in self.notices else None

    @property
    def language(self) -> Language:
        return desk_language(self.wording, self.notice)


def read_settings(files: Mapping[str, bytes], kept: Mapping[str, str]) -> Settings:
    def source(usual: str) -> tuple[str, bytes]:
        name = named_file(files, usual.partition(".")[0])
        return (name, files[name]) if name else (usual, kept.get(usual, "").encode())

    if not named_file(files, "policies"):
        _check_no_policies_are_missed(files, has_desk=POLICIES in kept)
    name, content = source(DESK)
    document = load_yaml(name, content)
    layout = parse_layout(name, document, DESK_KEYS)
    policies = read_policies(*source(POLICIES), layout)
    notices, logo = read_notices(files, kept, layout.encoding), find_logo(files, kept)
    stationery = letterheads.read_stationery(name, document, logo)
    wording = DeskWording(
        name=stationery.letterhead.name,
        language=_language(name, document),
        letters={to: notices[file].letter for to, file in TRANSLATIONS.items() if file in notices},
    )
    texts = {
        POLICIES: decode(*source(POLICIES)),
        DESK: decode(name, content),
        **{usual: each.kept for usual, each in notices.items()},
        **(logo.as_setting if logo else {}),
    }
    return Settings(
        {usual: text for usual, text in texts.items() if text.strip()},
        layout,
        policies,
        _case_noun(name, document),
        statuses.read_statuses(name, document),
        schedules.parse_schedule(name, document),
        notices,
        wording,
        stationery,
    )


def kept_settings(stored: Stored) -> Mapping[str, str]:
    """A desk that was imported before its files were kept has them written from its records."""
    if texts := stored.settings():
        return texts
    policies = stored.bodies(records.POLICY, stored.ids(records.POLICY)).values()
    versions = [v for body in policies for v in records.Policy.model_validate(body).versions]
    if not versions:
        return {}
    own = desk_record(stored)
    cases = stored.bodies(CASE, stored.ids(CASE)[:1]).values()
    desk = {
        "case_noun": next((case.get("case_noun") for case in cases), None),
        "dates": own.dates,
        schedules.KEY: own.follow_up and _schedule_document(own.follow_up),
    }
    texts = {
        POLICIES: dump_yaml([_version_document(each) for each in versions]),
        DESK: dump_yaml(_filled(desk)),
        NOTICE: notice_text(own.notice) if own.notice else "",
    }
    return _filled(texts)


def desk_record(stored: Stored) -> records.DeskSettings:
    body = stored.bodies(records.DESK, [records.SETTINGS]).get(records.SETTINGS, {})
    return records.DeskSettings.model_validate(body)


def _check_no_policies_are_missed(files: Mapping[str, bytes], *, has_desk: bool) -> None:
    alike = sorted(path for path in files if resembles(path, "policies"))
    if alike or not has_desk:
        message = f"the folder has no such file: {EXPECTS}."
        if alike:
            message += f" If {alike[0]} is that file, rename it."
        else:
            message += " Add it, or start from a template under Settings in the console."
        raise BadInput(Problem(file=POLICIES, message=message))


def _case_noun(name: str, document: Yaml) -> str:
    if not isinstance(document, YamlMap) or "case_noun" not in document:
        return CLAIM
    noun = document["case_noun"]
    if isinstance(noun, str) and _NOUN.fullmatch(noun.strip()):
        return " ".join(noun.split())
    message = "`case_noun` takes a word or two, of up to 40 letters, such as `application`."
    raise BadInput(Problem(file=name, line=document.lines.get("case_noun"), message=message))


def _language(name: str, document: Yaml) -> Language | None:
    if not isinstance(document, YamlMap) or not (given := document.get("language")):
        return None
    if isinstance(given, str) and (language := language_named(given)):
        return language
    known = listing((f"{code} ({each})" for code, each in LANGUAGES.items()), "or")
    message = f"`language` takes {known}."
    raise BadInput(Problem(file=name, line=document.lines.get("language"), message=message))


def _version_document(version: PolicyVersion) -> Json:
    criteria = [{"name": each.name, "when": _when(each.when)} for each in version.escalate_when]
    documents = [_requirement_document(each) for each in version.required_documents]
    plain = _filled(version.model_dump(mode="json") | {"escalate_when": criteria})
    return plain | {"required_documents": documents}


def _requirement_document(requirement: Requirement) -> Json:
    spans = {"max_age": requirement.max_age, "covers": requirement.covers}
    return _filled(
        {"code": requirement.code, "name": requirement.name}
        | requirement.model_dump(mode="json")
        | {key: str(span) for key, span in spans.items() if span}
        | {"when": _when(requirement.when)}
    )


def _when(conditions: Sequence[Condition]) -> Json:
    tests: Json = {}
    for each in conditions:
        values = list(each.values) if each.operator == "in" else each.values[0]
        tests.setdefault(each.field, {})[each.operator] = values
    return tests


def _schedule_document(schedule: Schedule) -> Json:
    def written(value: object) -> object:
        if isinstance(value, tuple):
            return [written(each) for each in value]
        return f"{value.count} {value.unit}" if isinstance(value, Period) else str(value)

    return {key: written(value) for key, value in schedule if value}


def _filled(values: Json) -> Json:
    return {key: value for key, value in values.items() if value}
