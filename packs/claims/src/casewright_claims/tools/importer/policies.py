"""Reading the policies file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, cast, get_args

from casewright_claims.tools.importer.conditions import (
    Clause,
    field_kinds,
    read_clauses,
    typed_condition,
)
from casewright_claims.tools.importer.yaml_mapping import (
    TOO_LARGE,
    MappingReader,
    as_list,
    is_too_large,
    suggestion,
)
from casewright_claims.types.policy import (
    Condition,
    Criterion,
    FactKind,
    PolicyVersion,
    Requirement,
    version_key,
)
from casewright_claims.types.records import Policy
from casewright_claims.types.text import bare, one_line
from casewright_contracts.languages import LANGUAGES, Language, language_named
from casewright_contracts.values import ID_LENGTH_MAX
from casewright_documents.checks import Switch
from casewright_documents.model import OwnField
from casewright_documents.periods import Duration
from casewright_intake.faults import Faults
from casewright_intake.table_parsing.layout import Layout
from casewright_intake.text import quoted
from casewright_intake.words import snake_case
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
_DOCUMENT_KEYS = (
    "code",
    "name",
    "names",
    "aliases",
    "when",
    "description",
    "fields",
    "count",
    "max_age",
    "covers",
    "skip_checks",
)
_COUNT_MAX = 100
_FIELDS_MAX = 12
_FIELD_KINDS = ("text", "date", "amount")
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

    entry: MappingReader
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


def _policy_entries(document: Yaml, faults: Faults) -> Iterator[MappingReader]:
    if isinstance(document, YamlMap) and list(document) == ["policies"]:
        document = document["policies"]
    nodes = as_list(document)
    if not nodes or not all(isinstance(node, YamlMap) for node in nodes):
        faults.add(None, "expected a list of policy versions, each starting with `- id: NAME`.")
    for node in nodes:
        if isinstance(node, YamlMap):
            yield MappingReader(node, "policy", _POLICY_KEYS, faults)


def _documents(policy: MappingReader, faults: Faults) -> list[tuple[Requirement, list[Clause]]]:
    documents = []
    owners: dict[str, str] = {}
    for node in as_list(policy.value("required_documents", required=True)):
        if not isinstance(node, YamlMap):
            example = "{code: INVOICE, name: Invoice}"
            policy.report("required_documents", f"write each document like `- {example}`.")
            continue
        entry = MappingReader(node, "required document", _DOCUMENT_KEYS, faults)
        document = Requirement(
            code=entry.name("code"),
            name=entry.name("name"),
            names=_names(entry),
            aliases=entry.names("aliases"),
            description=entry.prose("description", _DESCRIPTION_LENGTH_MAX),
            fields=tuple(_fields(entry, faults)),
            count=_count(entry),
            max_age=_duration(entry, "max_age"),
            covers=_duration(entry, "covers"),
            skip_checks=_skipped(entry),
        )
        # A word shared by two documents would let one received paper count for both.
        for word in filter(None, (document.code, document.name, *document.aliases)):
            owner = owners.setdefault(bare(word), document.code)
            if owner != document.code:
                entry.report("code", f"{quoted(word)} already stands for {owner} in this version.")
        clauses = list(read_clauses(entry.value("when"), entry.line("when"), faults))
        documents.append((document, clauses))
    return documents


def _names(entry: MappingReader) -> dict[Language, str]:
    given, names = entry.value("names") or YamlMap(), dict[Language, str]()
    for key, name in given.items() if isinstance(given, YamlMap) else ():
        language = language_named(key)
        if language and isinstance(name, str) and bare(name) and len(name) <= ID_LENGTH_MAX:
            names[language] = one_line(name)
    if not isinstance(given, YamlMap) or len(names) < len(given):
        message = (
            f"`names` takes one name of up to {ID_LENGTH_MAX} characters for each of"
            f" {', '.join(LANGUAGES)}, like `names: {{de: Fotos vom Schaden}}`."
        )
        entry.report("names", message)
    return names


def _count(entry: MappingReader) -> int:
    value = entry.value("count") or "1"
    if isinstance(value, str) and value in map(str, range(1, _COUNT_MAX + 1)):
        return int(value)
    entry.report("count", f"`count` takes a whole number from 1 to {_COUNT_MAX}.")
    return 1


def _duration(entry: MappingReader, key: str) -> Duration | None:
    value = entry.value(key)
    try:
        return None if value is None else Duration.parse(str(value))
    except ValueError as error:
        entry.report(key, f"`{key}`: {error}")
        return None


def _skipped(entry: MappingReader) -> tuple[Switch, ...]:
    known, given = get_args(Switch), {snake_case(each) for each in entry.names("skip_checks")}
    for word in sorted(given - {*known, ""}):
        entry.report("skip_checks", f"{quoted(word)} is not a check. {suggestion(word, known)}")
    return tuple(each for each in known if each in given)


def _fields(document: MappingReader, faults: Faults) -> Iterator[OwnField]:
    nodes = as_list(document.value("fields"))
    if len(nodes) > _FIELDS_MAX:
        document.report("fields", f"a document has at most {_FIELDS_MAX} `fields`.")
    for node in nodes[:_FIELDS_MAX]:
        if isinstance(node, str) and bare(node):
            yield OwnField(snake_case(node), (node.replace("_", " "),))
        elif isinstance(node, YamlMap):
            entry = MappingReader(node, "field", ("name", "labels", "kind"), faults)
            name, kind = entry.name("name"), entry.value("kind") or "text"
            if kind not in _FIELD_KINDS:
                entry.report("kind", "`kind` is text, date or amount.")
                continue
            labels = entry.names("labels") or (name.replace("_", " "),)
            yield OwnField(snake_case(name), labels, cast(Literal["text", "date", "amount"], kind))
        else:
            example = "{name: employer, labels: [Employer, Company]}"
            document.report("fields", f"write each field as a label, or like `- {example}`.")


def _criteria(policy: MappingReader, faults: Faults) -> list[tuple[str, list[Clause]]]:
    criteria = []
    for node in as_list(policy.value("escalate_when")):
        if not isinstance(node, YamlMap):
            example = "{name: Large loss, when: {amount: {gt: 50000}}}"
            policy.report("escalate_when", f"write each criterion like `- {example}`.")
            continue
        entry = MappingReader(node, "criterion", _CRITERION_KEYS, faults)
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


def _grouped(
    versions: Sequence[tuple[MappingReader, PolicyVersion]], faults: Faults
) -> dict[str, Policy]:
    groups: dict[str, dict[str, tuple[MappingReader, PolicyVersion]]] = {}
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
