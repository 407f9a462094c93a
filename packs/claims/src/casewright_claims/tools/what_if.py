"""What a past run would have read, had the desk had other policies."""

from collections.abc import Sequence

from casewright_claims.logic.policy_choice import choose_version
from casewright_claims.tools.importer.conditions import Clause, typed_condition
from casewright_claims.tools.importer.policies import read_policies
from casewright_claims.tools.importer.received import ReceivedLists
from casewright_claims.tools.importer.settings import DESK_KEYS
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import Attachments
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import LIST_DOCUMENTS, READ_POLICY, PolicyReading
from casewright_claims.types.records import POLICY, Policy, types_of
from casewright_contracts.errors import BadInput
from casewright_contracts.observations import Observation, OpenedCase
from casewright_contracts.runs import Result
from casewright_contracts.what_if import File, WhatIfReads
from casewright_intake.faults import Faults
from casewright_intake.table_parsing.layout import Layout, parse_layout
from casewright_intake.yaml_files import load_yaml


class OtherPolicies:
    """Raises `BadInput` as an import would. `desk` is the desk.yaml that goes with the file."""

    def __init__(self, policies: File, desk: File | None = None) -> None:
        self._layout = parse_layout(desk[0], load_yaml(*desk), DESK_KEYS) if desk else Layout()
        self._policies = read_policies(*policies, self._layout)
        self._lists = ReceivedLists(self._policies.spellings)

    def reads_instead(self, reads: Sequence[Observation]) -> WhatIfReads:
        """`reads` begin with the opening of the case."""
        opening, *others = reads
        claim = Claim.model_validate(OpenedCase.model_validate(opening.output).body)
        found = [each for each in others if _answers(each, READ_POLICY.name)]
        old = PolicyReading.model_validate(found[0].output).versions if found else None
        new = self._policies.by_id.get((claim.policy_id or "").casefold(), Policy()).versions
        if old is None or old == new:
            return WhatIfReads(reads)

        claim, unclear = self._imported_again(claim, old, new)
        case = {**(opening.output or {}), "body": claim.model_dump(mode="json")}
        listings = (e.output for e in others if _answers(e, LIST_DOCUMENTS.name))
        files = [file for each in listings for file in Attachments.model_validate(each).files]
        unread = any(d.counts and d.matches is None for file in files for d in file.documents)
        keyed = any(e.count > 1 or e.max_age or e.covers for v in new for e in v.required_documents)

        def doubt(result: Result | None) -> str | None:
            if result and not (result.model_extra or {}).get("checklist"):
                return None
            if unclear:
                return f"The case's `{unclear[0]}` was stored as text, and does not fit the test."
            if unread and keyed:
                return "Its files' dates were not read, and this policy needs them."
            if files and _sought(claim, old) != _sought(claim, new):
                return "Its files were searched for other documents than this policy names."
            return None

        others = [_with_versions(each, new) if each in found else each for each in others]
        return WhatIfReads([opening.model_copy(update={"output": case}), *others], doubt)

    def _imported_again(
        self, claim: Claim, old: Sequence[PolicyVersion], new: Sequence[PolicyVersion]
    ) -> tuple[Claim, list[str]]:
        """An import spells facts, and splits lists, by the policies. Also what it would refuse."""
        facts, unclear = dict(claim.facts), []
        for field, _ in sorted(_tested(new) - _tested(old)):
            if field in facts:
                faults, clause = Faults(field), Clause(field, "in", (facts[field],), None)
                read = typed_condition(clause, self._policies.kinds[field], self._layout, faults)
                try:
                    faults.raise_any()
                    facts[field] = read.values[0]
                except BadInput:
                    unclear.append(field)
        listed = {name for entry in claim.received_documents for name in self._lists.split(entry)}
        changes = {"facts": facts, "received_documents": tuple(sorted(listed))}
        return claim.model_copy(update=changes), unclear


def _answers(seen: Observation, tool: str) -> bool:
    return seen.call.tool == tool and seen.error is None


def _tested(versions: Sequence[PolicyVersion]) -> set[tuple[str, str]]:
    documents = (c for v in versions for each in v.required_documents for c in each.when)
    criteria = (c for v in versions for each in v.escalate_when for c in each.when)
    return {(condition.field, condition.kind) for condition in (*documents, *criteria)}


def _sought(claim: Claim, versions: Sequence[PolicyVersion]) -> object:
    """As the tools have it: the governing version's types, and every described one."""
    chosen = choose_version(claim, claim.incident_date, versions) if claim.incident_date else None
    named = [each for version in versions for each in version.required_documents]
    asked = chosen.required_documents if isinstance(chosen, PolicyVersion) else named
    return types_of(asked, [each for each in types_of(named) if each.description])


def _with_versions(seen: Observation, versions: tuple[PolicyVersion, ...]) -> Observation:
    reading = PolicyReading.model_validate(seen.output).model_copy(update={"versions": versions})
    kept = [each for each in seen.evidence if not each.ref.startswith(f"{POLICY}://")]
    evidence = (*(version.evidence for version in versions), *kept)
    return seen.model_copy(update={"output": reading.model_dump(mode="json"), "evidence": evidence})
