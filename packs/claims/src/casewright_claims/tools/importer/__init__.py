"""Reading a desk's folder."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from casewright_claims.logic.letter import (
    BRACES,
    DOCUMENTS,
    PLACEHOLDERS,
    PLAIN_PLACEHOLDERS,
    Template,
)
from casewright_claims.tools.importer.cases import Case, read_cases
from casewright_claims.tools.importer.folder import (
    EXPECTS,
    SUFFIXES,
    CaseIds,
    attach_files,
    is_example,
    resembles,
)
from casewright_claims.tools.importer.policies import Policies, read_policies
from casewright_claims.tools.importer.receipts import read_receipts
from casewright_claims.tools.misfiling import id_key, id_shape
from casewright_claims.types import records
from casewright_claims.types.claim import CLAIM
from casewright_claims.types.records import DeskType, types_of
from casewright_claims.types.text import bare, listing
from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.tools import CASE, Desk, NewRecord
from casewright_contracts.values import Frozen, sha256
from casewright_documents.model import DateOrder
from casewright_intake import schedules
from casewright_intake.faults import Faults
from casewright_intake.files import find_file
from casewright_intake.layout import Layout, parse_layout
from casewright_intake.text import decode, quoted
from casewright_intake.yaml_files import YamlMap, load_yaml

NOTICE_BYTES_MAX = 16 * 1024
DESK_KEYS = (schedules.KEY, "case_noun")
"""Those of desk.yaml that are not about the tables."""

_NOUN = re.compile(r"[^\W\d_](?:[^\W\d_]|[ '-]){0,39}")
_SUBJECT = re.compile(r"subject *[:：] *(\S.*)", re.IGNORECASE)


def read_notice(name: str, content: bytes, encoding: str | None) -> Template:
    faults = Faults(name)
    if len(content) > NOTICE_BYTES_MAX:
        faults.add(None, f"the letter is larger than {NOTICE_BYTES_MAX // 1024} KiB. Shorten it.")
        faults.raise_any()
    text = decode(name, content, encoding)
    first, _, body = text.lstrip().partition("\n")
    subject = _SUBJECT.fullmatch(first.strip())
    if subject is None:
        faults.add(1, "the first line must be the subject, like `Subject: About {case_id}`.")
    if DOCUMENTS not in (found["name"] for found in BRACES.finditer(body)):
        faults.add(None, f"the letter needs {{{DOCUMENTS}}} where the documents are to be listed.")
    for number, line in enumerate(text.split("\n"), start=1):
        _check_placeholders(number, line, faults)
    faults.raise_any()
    return Template(subject=subject[1] if subject else "", body=body.strip("\n") + "\n")


def _check_placeholders(number: int, line: str, faults: Faults) -> None:
    known = ", ".join(f"{{{each}}}" for each in PLAIN_PLACEHOLDERS)
    for found in BRACES.finditer(line):
        if found[0] not in ("{{", "}}") and found["name"] not in PLACEHOLDERS:
            message = (
                f"{quoted(found[0])} is not a placeholder. Use one of {known};"
                " or double a brace to print it."
            )
            faults.add(number, message)


EXAMPLES_MAX = 20
"""Of one type."""


@dataclass(frozen=True)
class DeskTypes:
    named: tuple[DeskType, ...]
    """Every type that a policy names."""
    paths: dict[str, str]
    """The path of each example, by its hash."""
    warnings: list[str]
    dates: DateOrder | None

    @property
    def own(self) -> tuple[DeskType, ...]:
        return tuple(each for each in self.named if each.description or each.examples)


def read_types(files: Mapping[str, bytes], policies: Policies, layout: Layout) -> DeskTypes:
    versions = [version for policy in policies.by_id.values() for version in policy.versions]
    types = types_of(each for version in versions for each in version.required_documents)
    by_code, warnings = _examples(sorted(filter(is_example, files)), types)
    named: list[DeskType] = []
    paths: dict[str, str] = {}
    for each in types:
        hashed = {sha256(files[path]): path for path in by_code[each.code][:EXAMPLES_MAX]}
        named.append(each.model_copy(update={"examples": tuple(sorted(hashed))}))
        paths |= hashed
    return DeskTypes(tuple(named), paths, warnings, layout.dates)


def _examples(
    paths: Sequence[str], types: Sequence[DeskType]
) -> tuple[dict[str, list[str]], list[str]]:
    codes = {bare(name): each.code for each in types for name in each.names}
    codes |= {bare(each.code): each.code for each in types}
    by_code: dict[str, list[str]] = {each.code: [] for each in types}
    strays: dict[str, None] = {}
    for path in paths:
        top, name, *inside = path.split("/")
        if inside and bare(name) in codes:
            by_code[codes[bare(name)]].append(path)
        else:
            strays[f"{top}/{name}"] = None
    warnings = [
        f"Only the first {EXAMPLES_MAX} of the {len(found)} examples of {code} are used."
        for code, found in by_code.items()
        if len(found) > EXAMPLES_MAX
    ]
    if strays:
        warnings.append(
            f"Left out, because no policy names such a document: {listing(strays)}."
            " Put each example in examples/CODE/."
        )
    return by_code, warnings


def import_desk(files: Mapping[str, bytes]) -> Desk:
    layout = _layout(files)
    policies = read_policies(*_required(files, "policies"), layout)
    cases, warnings = read_cases(*_required(files, "cases"), layout, policies, _case_noun(files))
    case_ids = [case.claim.case_id for case in cases]
    types = read_types(files, policies, layout)
    names = [find_file(files, stem, SUFFIXES[stem]) for stem in ("policies", "requirements")]
    if all(names):
        warnings.append(f"{names[1]} is left out, because the folder also has {names[0]}.")
    found = [_settings(files, layout, types), *_policy_records(policies, cases)]
    found += [*_shape_records(case_ids), *map(_case_record, cases)]

    if receipts := _optional(files, "receipts"):
        logs, doubts = read_receipts(*receipts, layout, case_ids, policies.spellings)
        found += [_record(records.RECEIPTS, id_, log, case_id=id_) for id_, log in logs.items()]
        warnings += doubts

    attached, strays = attach_files(files, CaseIds(case_ids))
    return Desk(
        records=found,
        files=attached,
        warnings=[*warnings, *strays, *types.warnings],
        shared_files=list(types.paths.values()),
    )


def import_types(files: Mapping[str, bytes]) -> DeskTypes:
    """Only the types of document that the folder's policies name."""
    layout = _layout(files)
    return read_types(files, read_policies(*_required(files, "policies"), layout), layout)


def _optional(files: Mapping[str, bytes], stem: str) -> tuple[str, bytes] | None:
    name = find_file(files, stem, SUFFIXES[stem])
    if name is None and stem == "policies":
        name = find_file(files, "requirements", SUFFIXES[stem])
    return None if name is None else (name, files[name])


def _required(files: Mapping[str, bytes], stem: str) -> tuple[str, bytes]:
    if found := _optional(files, stem):
        return found
    message = f"the folder has no such file: {EXPECTS}."
    if alike := sorted(path for path in files if resembles(path, stem)):
        message += f" If {alike[0]} is that file, rename it."
    raise BadInput(Problem(file=stem + SUFFIXES[stem][0], message=message))


def _layout(files: Mapping[str, bytes]) -> Layout:
    found = _optional(files, "desk")
    return parse_layout(found[0], load_yaml(*found), DESK_KEYS) if found else Layout()


def _case_noun(files: Mapping[str, bytes]) -> str:
    found = _optional(files, "desk")
    document = load_yaml(*found) if found else None
    if not found or not isinstance(document, YamlMap) or "case_noun" not in document:
        return CLAIM
    noun = document["case_noun"]
    if isinstance(noun, str) and _NOUN.fullmatch(noun.strip()):
        return " ".join(noun.split())
    message = "`case_noun` takes a word or two, of up to 40 letters, such as `application`."
    raise BadInput(Problem(file=found[0], line=document.lines.get("case_noun"), message=message))


def _settings(files: Mapping[str, bytes], layout: Layout, types: DeskTypes) -> NewRecord:
    """Made even without a letter, so that removing the desk's own takes effect."""
    found = _optional(files, "notice")
    notice = read_notice(*found, layout.encoding) if found else None
    desk = _optional(files, "desk")
    schedule = schedules.parse_schedule(desk[0], load_yaml(*desk)) if desk else None
    settings = records.DeskSettings(
        notice=notice, types=types.own, dates=layout.dates, follow_up=schedule
    )
    return _record(records.DESK, records.SETTINGS, settings)


def _policy_records(policies: Policies, cases: Sequence[Case]) -> list[NewRecord]:
    # A policy that a case names and the file lacks is stored empty: otherwise one that the desk
    # has removed would go on deciding cases.
    named = sorted({case.claim.policy_id.casefold() for case in cases if case.claim.policy_id})
    by_id = dict.fromkeys(named, records.Policy()) | policies.by_id
    return [_record(records.POLICY, policy_id, policy) for policy_id, policy in by_id.items()]


def _shape_records(case_ids: Sequence[str]) -> list[NewRecord]:
    """One each, so that importing some more cases leaves the shapes of the others."""
    shapes = sorted(set(map(id_shape, case_ids)))
    return [NewRecord(kind=records.ID_SHAPE, id=s, body={}, keys=(records.ALL,)) for s in shapes]


def _case_record(case: Case) -> NewRecord:
    key = case.claim.duplicate_key
    return NewRecord(
        kind=CASE,
        id=case.claim.case_id,
        body=case.claim.model_dump(mode="json"),
        keys=(id_key(case.claim.case_id), *([key] if key else [])),
        version=case.version,
    )


def _record(kind: str, record_id: str, body: Frozen, case_id: str | None = None) -> NewRecord:
    return NewRecord(kind=kind, id=record_id, body=body.model_dump(mode="json"), case_id=case_id)
