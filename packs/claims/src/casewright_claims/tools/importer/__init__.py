"""Reading a desk's folder, or one case, on top of what is stored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from casewright_claims.tools.importer import changes, letters, notice
from casewright_claims.tools.importer.attaching import CaseIds, attach_files
from casewright_claims.tools.importer.cases import CasesRead, ImportedCase, read_cases
from casewright_claims.tools.importer.examples import ImportedTypes, read_types
from casewright_claims.tools.importer.folder import is_example, is_named, named_file
from casewright_claims.tools.importer.matching import Matching, find_table, no_table
from casewright_claims.tools.importer.one_case import misspelt, one_row
from casewright_claims.tools.importer.receipts import read_receipts
from casewright_claims.tools.importer.settings import (
    NothingStored,
    Settings,
    desk_record,
    kept_settings,
    read_settings,
)
from casewright_claims.tools.misfiling import id_key, id_shape
from casewright_claims.types import records
from casewright_claims.types.claim import Claim
from casewright_claims.types.text import listing
from casewright_contracts.tools import CASE, Desk, NewRecord, Stored
from casewright_contracts.values import Frozen, Json
from casewright_intake.desk_settings.logos import unsupported_logos
from casewright_intake.files import packaged_folder
from casewright_intake.tables import Table
from casewright_intake.text import encoding_warnings
from casewright_intake.zip_files import is_clutter


def import_desk(files: Mapping[str, bytes]) -> Desk:
    """The folder is the whole desk."""
    desk = import_changes(files, NothingStored())
    if desk.table is None:
        raise no_table()
    return desk


def import_changes(files: Mapping[str, bytes], stored: Stored) -> Desk:
    kept = kept_settings(stored)
    settings = read_settings(files, kept)
    before = read_settings({}, kept) if kept and kept != settings.texts else settings
    table = find_table(files, settings)
    read = _read_table(table, before, settings, stored) if table else None
    cases = read.cases if read else []
    case_ids = [case.claim.case_id for case in cases]
    other_ids = sorted(set(stored.ids(CASE)) - set(case_ids))
    loose = [p for p in files if not (is_named(p) or is_example(p) or is_clutter(p))]
    if table is None and loose and not other_ids:
        raise no_table()

    typed = changes.newly_typed(before, settings)
    renamed = before.noun != settings.noun
    others = changes.stored_claims(stored, other_ids if table or typed or renamed else ())
    updated = {
        key: claim.model_copy(update={"case_noun": settings.noun}) if renamed else claim
        for key, claim in others.items()
        if not claim.is_closed and (typed or renamed) and _is_under(claim, settings)
    }
    warnings = [*(read.warnings if read else ()), *changes.retype(updated, typed, settings)]
    updated = {key: claim for key, claim in updated.items() if claim != others[key]}
    for path in files:
        if is_named(path) or (table and path == table.name):
            warnings += encoding_warnings(path, files[path], settings.layout.encoding)
    first, second = (named_file(files, stem) for stem in ("policies", "requirements"))
    if second and first != second:
        warnings.append(f"{second} is left out, because the folder also has {first}.")

    warnings += _check_letters(files, before, settings, read, stored)

    types = read_types(files, settings, desk_record(stored).types)
    found = [_settings_record(settings, types)]
    if first:
        found += _policy_records(settings, cases)
    warnings += _unknown_policies(settings, cases, () if first else stored.ids(records.POLICY))
    found += [*_case_records(cases), *(_case_record(claim) for claim in updated.values())]

    known = CaseIds([*case_ids, *other_ids])
    if name := named_file(files, "receipts"):
        spellings = settings.policies.spellings
        logs, doubts = read_receipts(name, files[name], settings.layout, case_ids, known, spellings)
        found += [_record(records.RECEIPTS, id_, log, case_id=id_) for id_, log in logs.items()]
        warnings += doubts

    documents = (path for path in loose if not table or path != table.name)
    attached, unmatched, strays = attach_files(documents, known)
    return replace(
        _compared(read) if read else Desk(()),
        records=found,
        files=attached,
        warnings=[*warnings, *strays, *types.warnings],
        shared_files=list(types.paths.values()),
        settings=settings.texts,
        stationery=settings.stationery,
        unmatched=unmatched,
        absent=[key for key, claim in others.items() if table and not claim.is_closed],
    )


def import_case(case_id: str, fields: Json, stored: Stored) -> Desk:
    settings = read_settings({}, kept_settings(stored))
    is_new = not stored.bodies(CASE, [case_id])
    read = read_cases(one_row(case_id, fields, settings, is_new=is_new), settings, stored)
    unknown = _unknown_policies(settings, read.cases, stored.ids(records.POLICY))
    doubts = letters.case_doubts(settings, [case.claim for case in read.cases])
    warnings = [*read.warnings, *unknown, *doubts, *misspelt(read.cases)]
    return replace(_compared(read), records=_case_records(read.cases), warnings=warnings)


def import_types(files: Mapping[str, bytes]) -> ImportedTypes:
    """Only the types of document that the folder's policies name."""
    return read_types(files, read_settings(files, {}))


def _read_table(table: Table, before: Settings, settings: Settings, stored: Stored) -> CasesRead:
    matching = Matching(table, settings)
    matching.refuse_doubts()
    # A mapping that is corrected must take back what the wrong one brought.
    earlier = Matching(table, before).positions if before is not settings else {}
    return read_cases(matching, settings, stored, {*earlier} - {*matching.positions}, _is_sample)


def _check_letters(
    files: Mapping[str, bytes],
    before: Settings,
    settings: Settings,
    read: CasesRead | None,
    stored: Stored,
) -> list[str]:
    """A letter that is only kept holds up no table that has lost one of its columns."""
    renamed = before.wording.name != settings.wording.name
    given = [each for each in settings.notices.values() if each.file in files or renamed]
    columns = [each.field for each in read.use.columns if each.field] if read else []
    letters.refuse_unknown_placeholders(given, settings, columns, stored)
    return [
        *unsupported_logos(files),
        *notice.left_out(files, given),
        *letters.language_doubts(settings),
        *letters.case_doubts(settings, [case.claim for case in read.cases] if read else []),
    ]


def demo_files() -> Mapping[str, bytes]:
    return packaged_folder("casewright_claims", "demo")


def _is_sample(body: Json) -> bool:
    return _samples().get(body["case_id"]) == body


@cache
def _samples() -> dict[str, Json]:
    return {each.id: each.body for each in import_desk(demo_files()).records if each.kind == CASE}


def _compared(read: CasesRead) -> Desk:
    pairs = [
        (Claim.model_validate(body), case.claim)
        for case in read.cases
        if (body := read.earlier.get(case.claim.case_id))
        and body != case.claim.model_dump(mode="json")
    ]
    return Desk(
        records=(),
        table=read.use,
        differences={after.case_id: changes.differences(before, after) for before, after in pairs},
        closed={after.case_id for before, after in pairs if after.is_closed > before.is_closed},
    )


def _is_under(claim: Claim, settings: Settings) -> bool:
    """A tenant may also hold the cases of policies that came from another folder."""
    return (claim.policy_id or "").casefold() in settings.policies.by_id


def _settings_record(settings: Settings, types: ImportedTypes) -> NewRecord:
    """Made even without a letter, so that removing the desk's own takes effect."""
    own = records.DeskSettings(
        notice=settings.notice,
        wording=settings.wording,
        types=types.own,
        dates=settings.layout.dates,
        follow_up=settings.schedule,
    )
    return _record(records.DESK, records.SETTINGS, own)


def _named_policies(cases: Sequence[ImportedCase]) -> list[str]:
    return sorted({case.claim.policy_id.casefold() for case in cases if case.claim.policy_id})


def _policy_records(settings: Settings, cases: Sequence[ImportedCase]) -> list[NewRecord]:
    # A policy that a case names and the file lacks is stored empty: otherwise one that the desk
    # has removed would go on deciding cases.
    by_id = dict.fromkeys(_named_policies(cases), records.Policy()) | settings.policies.by_id
    return [_record(records.POLICY, policy_id, policy) for policy_id, policy in by_id.items()]


def _unknown_policies(
    settings: Settings, cases: Sequence[ImportedCase], stored: Iterable[str]
) -> Iterator[str]:
    if unknown := sorted(set(_named_policies(cases)) - {*settings.policies.by_id, *stored}):
        yield f"The desk has no policy called {listing(unknown, 'or')}, which cases name."


def _case_records(cases: Sequence[ImportedCase]) -> list[NewRecord]:
    """With a record for each shape of id, so that importing some more cases leaves the others'."""
    shapes = sorted({id_shape(case.claim.case_id) for case in cases})
    return [
        *(NewRecord(kind=records.ID_SHAPE, id=s, body={}, keys=(records.ALL,)) for s in shapes),
        *(_case_record(case.claim, case.version) for case in cases),
    ]


def _case_record(claim: Claim, version: int = 1) -> NewRecord:
    key = claim.duplicate_key
    return NewRecord(
        kind=CASE,
        id=claim.case_id,
        body=claim.model_dump(mode="json"),
        keys=(id_key(claim.case_id), *([key] if key else [])),
        version=version,
    )


def _record(kind: str, record_id: str, body: Frozen, case_id: str | None = None) -> NewRecord:
    return NewRecord(kind=kind, id=record_id, body=body.model_dump(mode="json"), case_id=case_id)
