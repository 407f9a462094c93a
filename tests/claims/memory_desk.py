"""Drives a folder through importer, tools, workflow and verifier, with records in memory."""

import asyncio
import csv
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from casewright_claims.planners import investigate
from casewright_claims.rules import RULES
from casewright_claims.tools import TOOLS
from casewright_claims.types.result import ClaimResult
from casewright_contracts.documents import FileText, Page, Part
from casewright_contracts.observations import (
    OBSERVATION_BYTES_MAX,
    OPEN_CASE,
    Evidence,
    Image,
    Observation,
    OpenedCase,
    ToolCall,
)
from casewright_contracts.observed import NotObserved, Observed
from casewright_contracts.rulings import RULINGS, NewRuling, Ruling, RulingLog
from casewright_contracts.tools import CASE, CORRECTION, FILE, CaseFile, NewRecord, Record
from casewright_contracts.values import Frozen, canonical, digest, sha256

DAMAGED = "(damaged)"

POLICIES = """\
- id: home
  version: "1"
  effective_from: 2030-01-01
  effective_to: 2030-12-31
  required_documents:
    - {code: FORM, name: Claim form}
- id: home
  version: "2"
  effective_from: 2031-01-01
  required_documents:
    - {code: FORM, name: Claim form}
    - {code: PHOTOS, name: "Photos, dated", aliases: [Sheet P-2, 照片]}
    - {code: QUOTE, name: Builder's quote, when: {amount: {gt: 1000}}}
- id: home
  version: 2-isles
  effective_from: 2031-06-01
  regions: [Outer Isles]
  required_documents:
    - {code: SURVEY, name: Flood survey}
"""

ROW = {
    "case_id": "H-1",
    "status": "open",
    "policy_id": "home",
    "policy_version": "",
    "incident_date": "2031-03-04",
    "region": "mainland",
    "claimant": "Ada Quill",
    "claimant_email": "ada@example.com",
    "insured_ref": "",
    "amount": "200",
    "received_documents": "FORM",
}


def table(*changes: Mapping[str, str]) -> str:
    """A cases table with one row for each set of changes to `ROW`."""
    rows = [{**ROW, **each} for each in changes]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def desk_with(files: Mapping[str, str] | None = None, /, **changes: str) -> "MemoryDesk":
    """A desk whose one case is `ROW` with these changes, and with these files added or replaced."""
    texts = {"cases.csv": table(changes), "policies.yaml": POLICIES, **(files or {})}
    return MemoryDesk({path: text.encode() for path, text in texts.items()})


def as_typed(content: bytes) -> FileText:
    """Stands in for the reader. Form feeds part the pages, and a `DAMAGED` one cannot be read."""
    texts = content.decode().split("\f")
    return FileText(
        parts=(Part(kind="text", problem="It is damaged." if DAMAGED in texts else None),),
        pages=tuple(Page(number=n, text=t) for n, t in enumerate(texts, 1) if t != DAMAGED),
    )


class MemoryDesk:
    def __init__(
        self, files: Mapping[str, bytes], read: Callable[[bytes], FileText] = as_typed
    ) -> None:
        self.imported = TOOLS.import_desk({p: c for p, c in files.items() if TOOLS.wants(p)})
        self.records: dict[tuple[str, str], Record] = {}
        self.keyed: dict[tuple[str, str], list[Record]] = {}
        for new in self.imported.records:
            self._store(new)
        for case_id, path in self.imported.files:
            name, content = path.split("/", 2)[2], files[path]
            body = CaseFile(name=name, sha256=sha256(content), size=len(content)).model_dump()
            self._store(
                NewRecord(kind=FILE, id=f"{case_id}/{sha256(content)}", body=body, keys=(case_id,))
            )
        paths = [*(path for _, path in self.imported.files), *self.imported.shared_files]
        self.texts = {sha256(files[path]): read(files[path]) for path in paths}

    def run(self, case_id: str = "H-1") -> tuple[ClaimResult, Observed]:
        """Investigate, and check the result as the gate does."""
        observations = [self.open(case_id)]
        while True:
            seen = Observed(observations)
            try:
                result = ClaimResult.model_validate_json(canonical(investigate(seen)))
                break
            except NotObserved as wanted:
                assert len(wanted.calls) <= 16
                observations += [self.read(case_id, call) for call in wanted.calls]
        observed = {(item.ref, item.sha256) for each in observations for item in each.evidence}
        assert {(item.ref, item.sha256) for item in result.evidence} <= observed
        assert len(canonical(result).encode()) <= OBSERVATION_BYTES_MAX
        assert list(RULES.verify(result, seen)) == []
        return result, seen

    def open(self, case_id: str, **fields: object) -> Observation:
        case = self.records[CASE, case_id]
        log = self.records.get((RULINGS, case_id))
        rulings = RulingLog.model_validate(log.body).standing if log else ()
        fields |= {"body": TOOLS.ruled(case.body, rulings), "rulings": rulings}
        opened = OpenedCase(pack="claims", case_id=case_id, version=case.version, **fields)
        cited = [each.evidence for each in (case, log) if each]
        return _observation(ToolCall(tool=OPEN_CASE), opened, cited)

    def result(self, case_id: str = "H-1") -> ClaimResult:
        return self.run(case_id)[0]

    def outcome(self, case_id: str = "H-1") -> str:
        """The decision, followed by the codes of the missing documents."""
        result = self.result(case_id)
        return " ".join([result.decision.code, *(each.code for each in result.missing_documents)])

    def refs(self, case_id: str = "H-1") -> list[str]:
        return [item.ref for item in self.result(case_id).evidence]

    def correct(self, case_id: str, name: str, types: Sequence[str], **said: object) -> None:
        (file,) = [each for each in self.keyed[FILE, case_id] if each.body["name"] == name]
        body = {"sha256": file.body["sha256"], "types": types, "reason": "So it is.", "by": "kim"}
        body |= {"at": "2031-04-01T09:00:00Z", **said}
        self._store(NewRecord(kind=CORRECTION, id=file.id, body=body, keys=(case_id,)))

    def rule(self, kind: str, case_id: str = "H-1", **said: object) -> None:
        new = NewRuling(kind=kind, reason="So it is.", **said)
        checked = asyncio.run(TOOLS.rulebook.check(_Scope(self, case_id), new))
        made = Ruling(**dict(new) | checked, number=1, by="kim", at="2031-04-02T09:00:00Z")
        body = RulingLog(rulings=(made,)).model_dump(mode="json")
        self._store(NewRecord(kind=RULINGS, id=case_id, body=body))

    def _store(self, new: NewRecord) -> None:
        assert (new.kind, new.id) not in self.records
        record = Record(
            kind=new.kind, id=new.id, version=new.version, body=new.body, sha256=digest(new.body)
        )
        self.records[new.kind, new.id] = record
        for key in new.keys:
            self.keyed.setdefault((new.kind, key), []).append(record)

    def read(self, case_id: str, call: ToolCall) -> Observation:
        assert call.tool in RULES.contracts["agent"].authority.allowed_tools
        tool = next(tool for tool in TOOLS.tools if tool.spec.name == call.tool)
        arguments = tool.spec.arguments.model_validate(call.arguments)

        async def read() -> Observation:
            reading = await tool.read(_Scope(self, case_id), arguments)
            observation = _observation(call, reading.output, reading.evidence)
            return observation.model_copy(update={"image": reading.image})

        return asyncio.run(read())


@dataclass(frozen=True)
class _Scope:
    desk: MemoryDesk
    case_id: str

    async def get(self, kind: str, record_id: str) -> Record | None:
        return self.desk.records.get((kind, record_id))

    async def find(self, kind: str, key: str, limit: int | None = None) -> Sequence[Record]:
        return sorted(self.desk.keyed.get((kind, key), []), key=lambda record: record.id)[:limit]

    async def recent(self, kind: str, limit: int) -> Sequence[Record]:
        return [each for each in reversed(self.desk.records.values()) if each.kind == kind][:limit]

    async def text(self, sha256: str) -> FileText | None:
        return self.desk.texts.get(sha256)

    async def image(self, sha256: str, page: int) -> Image | None:
        return Image(media_type="image/png", base64=sha256) if page == 1 else None


def _observation(call: ToolCall, output: Frozen, evidence: Sequence[Evidence]) -> Observation:
    observation = Observation(
        call=call,
        observed_at=datetime(2031, 1, 1, tzinfo=UTC),
        output=output.model_dump(mode="json"),
        evidence=tuple(evidence),
    )
    assert len(canonical(observation).encode()) <= OBSERVATION_BYTES_MAX
    return observation
