"""Reading a whole folder."""

from collections.abc import Mapping, Sequence

from casewright_claims import records
from casewright_claims.filing.case_ids import id_key, id_shape
from casewright_claims.importer.cases import Case, read_cases
from casewright_claims.importer.examples import DeskTypes, read_types
from casewright_claims.importer.folder import EXPECTS, SUFFIXES, CaseIds, attach_files, resembles
from casewright_claims.importer.notice import read_notice
from casewright_claims.importer.policies import Policies, read_policies
from casewright_claims.importer.receipts import read_receipts
from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.tools import CASE, Desk, NewRecord
from casewright_contracts.values import Frozen
from casewright_intake import schedules
from casewright_intake.files import find_file
from casewright_intake.layout import Layout, parse_layout
from casewright_intake.yaml_files import load_yaml


def import_desk(files: Mapping[str, bytes]) -> Desk:
    layout = _layout(files)
    policies = read_policies(*_required(files, "policies"), layout)
    cases, warnings = read_cases(*_required(files, "cases"), layout, policies)
    case_ids = [case.claim.case_id for case in cases]
    types = read_types(files, policies)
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
    return read_types(files, read_policies(*_required(files, "policies"), _layout(files)))


def _optional(files: Mapping[str, bytes], stem: str) -> tuple[str, bytes] | None:
    name = find_file(files, stem, SUFFIXES[stem])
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
    return parse_layout(found[0], load_yaml(*found), [schedules.KEY]) if found else Layout()


def _settings(files: Mapping[str, bytes], layout: Layout, types: DeskTypes) -> NewRecord:
    """Made even without a letter, so that removing the desk's own takes effect."""
    found = _optional(files, "notice")
    notice = read_notice(*found, layout.encoding) if found else None
    desk = _optional(files, "desk")
    schedule = schedules.parse_schedule(desk[0], load_yaml(*desk)) if desk else None
    settings = records.DeskSettings(notice=notice, types=types.own, follow_up=schedule)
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
