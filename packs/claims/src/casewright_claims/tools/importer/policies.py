"""Reading the policies file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from casewright_claims.tools.importer.entries import TOO_LARGE, Entry, as_list, is_too_large
from casewright_claims.tools.importer.when import Clause, field_kinds, read_clauses, typed_condition
from casewright_claims.types.policy import (
    Condition,
    Criterion,
    FactKind,
    PolicyVersion,
    Requirement,
    version_key,
)
from casewright_claims.types.records import Policy
from casewright_claims.types.text import bare
from casewright_intake.faults import Faults
from casewright_intake.layout import Layout
from casewright_intake.text import quoted
from casewright_intake.yaml_files import Yaml, YamlMap, load_yaml

_POLICY_KEYS = (
    "id",
    "version",
    "effective_from",
    "effective_to",
    "regions",
    "required_documents",
    "escalate_when",
)
_CRITERION_KEYS = ("name", "when")
_DOCUMENT_KEYS = ("code", "name", "aliases", "when", "description")
_DESCRIPTION_LENGTH_MAX = 2000


@dataclass(frozen=True)
class Policies:
    by_id: dict[str, Policy]
    """Under their ids in lower case."""
    kinds: dict[str, FactKind]
    """The type of each field that a `when` tests."""
    spellings: set[str]
    """Every code, name and alias of a document, bare."""


@dataclass(frozen=True)
class _Written:
    """A version whose conditions have no types yet: those depend on every other version."""

    entry: Entry
    documents: list[tuple[Requirement, list[Clause]]]
    criteria: list[tuple[str, list[Clause]]]

    @property
    def clauses(self) -> list[Clause]:
        return [each for _, clauses in (*self.documents, *self.criteria) for each in clauses]


def read_policies(name: str, content: bytes, layout: Layout) -> Policies:
    faults = Faults(name)
    entries = _policy_entries(load_yaml(name, content), faults)
    written = [_Written(e, _documents(e, faults), _criteria(e, faults)) for e in entries]
    kinds = field_kinds([clause for each in written for clause in each.clauses])
    versions = [(each.entry, _version(each, kinds, layout, faults)) for each in written]
    faults.raise_any()
    by_id = _grouped(versions, faults)
    faults.raise_any()
    spellings = {
        s for each in written for document, _ in each.documents for s in document.spellings
    }
    return Policies(by_id, kinds, spellings)


def _policy_entries(document: Yaml, faults: Faults) -> Iterator[Entry]:
    if isinstance(document, YamlMap) and list(document) == ["policies"]:
        document = document["policies"]
    nodes = as_list(document)
    if not nodes or not all(isinstance(node, YamlMap) for node in nodes):
        faults.add(None, "expected a list of policy versions, each starting with `- id: NAME`.")
    for node in nodes:
        if isinstance(node, YamlMap):
            yield Entry(node, "policy", _POLICY_KEYS, faults)


def _documents(policy: Entry, faults: Faults) -> list[tuple[Requirement, list[Clause]]]:
    documents = []
    owners: dict[str, str] = {}
    for node in as_list(policy.value("required_documents", required=True)):
        if not isinstance(node, YamlMap):
            example = "{code: INVOICE, name: Invoice}"
            policy.report("required_documents", f"write each document like `- {example}`.")
            continue
        entry = Entry(node, "required document", _DOCUMENT_KEYS, faults)
        document = Requirement(
            code=entry.name("code"),
            name=entry.name("name"),
            aliases=entry.names("aliases"),
            description=entry.prose("description", _DESCRIPTION_LENGTH_MAX),
        )
        # A word shared by two documents would let one received paper count for both.
        for word in filter(None, (document.code, document.name, *document.aliases)):
            owner = owners.setdefault(bare(word), document.code)
            if owner != document.code:
                entry.report("code", f"{quoted(word)} already stands for {owner} in this version.")
        clauses = list(read_clauses(entry.value("when"), entry.line("when"), faults))
        documents.append((document, clauses))
    return documents


def _criteria(policy: Entry, faults: Faults) -> list[tuple[str, list[Clause]]]:
    criteria = []
    for node in as_list(policy.value("escalate_when")):
        if not isinstance(node, YamlMap):
            example = "{name: Large loss, when: {amount: {gt: 50000}}}"
            policy.report("escalate_when", f"write each criterion like `- {example}`.")
            continue
        entry = Entry(node, "criterion", _CRITERION_KEYS, faults)
        when = entry.value("when", required=True)
        if isinstance(when, YamlMap) and not when:
            entry.report("when", "this `when` tests no field, so every case would be escalated.")
        criteria.append((entry.name("name"), list(read_clauses(when, entry.line("when"), faults))))
    return criteria


def _version(
    written: _Written, kinds: dict[str, FactKind], layout: Layout, faults: Faults
) -> PolicyVersion:
    def typed(clauses: list[Clause]) -> tuple[Condition, ...]:
        return tuple(typed_condition(each, kinds[each.field], layout, faults) for each in clauses)

    entry = written.entry
    first = entry.day("effective_from", layout.dates, required=True) or date.min
    last = entry.day("effective_to", layout.dates)
    if last is not None and last < first:
        entry.report("effective_to", "`effective_to` is before `effective_from`.")
    return PolicyVersion(
        id=entry.name("id"),
        version=entry.name("version"),
        effective_from=first,
        effective_to=last,
        regions=entry.names("regions"),
        required_documents=tuple(
            document.model_copy(update={"when": typed(when)})
            for document, when in written.documents
        ),
        escalate_when=tuple(Criterion(name=n, when=typed(when)) for n, when in written.criteria),
    )


def _grouped(versions: Sequence[tuple[Entry, PolicyVersion]], faults: Faults) -> dict[str, Policy]:
    groups: dict[str, dict[str, tuple[Entry, PolicyVersion]]] = {}
    for entry, version in versions:
        group = groups.setdefault(version.id.casefold(), {})
        first, _ = group.setdefault(version_key(version.version), (entry, version))
        if first is not entry:
            entry.report("version", f"{version} is already on line {first.line('version')}.")
    policies = {
        policy_id: Policy(versions=tuple(group[key][1] for key in sorted(group)))
        for policy_id, group in groups.items()
    }
    for policy_id, policy in policies.items():
        if is_too_large(policy):
            message = f"the versions of {policy_id} take {TOO_LARGE}. Remove those out of use."
            faults.add(None, message)
    return policies
