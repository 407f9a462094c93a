"""A desk's `contract.yaml`, which is the same for every pack, and the record that it becomes."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from casewright_contracts.contract_changes import DeskContract
from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.tools import NewRecord
from casewright_gateway.yaml_models import Source, listed, suggestion
from casewright_intake.files import YAML_SUFFIXES, find_file
from casewright_intake.limits import PROBLEMS_MAX
from casewright_intake.text import quoted
from casewright_intake.yaml_files import Yaml, YamlMap, load_yaml

CONTRACTS = "casewright.contracts"
"""The kind of the record. Its id is the pack's name."""

ENTRIES_MAX = 16

_STEM = "contract"
_LISTS = ("modes", "allowed_tools", "forbidden_effects")
_SECTIONS = ("goal", "authority", "budgets", "termination")


def is_contract_file(path: str) -> bool:
    return path.casefold() in (_STEM + suffix for suffix in YAML_SUFFIXES)


def contract_record(
    files: Mapping[str, bytes], tenant_id: str, pack: str, tools: Collection[str]
) -> NewRecord | None:
    """None if there is no such file. `tools` are those that a contract may allow."""
    name = find_file(files, _STEM, YAML_SUFFIXES)
    if name is None:
        return None
    document = load_yaml(name, files[name])
    entries = document if isinstance(document, list) else [document] if document else []
    if len(entries) > ENTRIES_MAX:
        raise BadInput(Problem(file=name, message=f"keep to {ENTRIES_MAX} contracts."))
    contracts, problems = [], list[Problem]()
    for entry in entries:
        try:
            contracts.append(_contract(Source(name, entry), entry, tenant_id, tools))
        except BadInput as bad:
            problems += bad.problems
    if problems:
        raise BadInput(*problems[:PROBLEMS_MAX])
    body = {"contracts": [each.model_dump(mode="json", exclude_unset=True) for each in contracts]}
    return NewRecord(kind=CONTRACTS, id=pack, body=body)


def _contract(source: Source, entry: Yaml, tenant_id: str, tools: Collection[str]) -> DeskContract:
    if not isinstance(entry, YamlMap):
        message = "expected a contract, such as `budgets: {model_calls: 8}`, or a list of them."
        raise BadInput(source.problem((), message))
    if blanks := list(_blanks(source, entry)):
        raise BadInput(*blanks)
    given = {
        key: _as_meant(key, value)
        for key, value in entry.items()
        if key != "run_id" and not (key in _SECTIONS and value is None)
    }
    contract = source.parse(DeskContract, given)
    if misfits := list(_misfits(source, contract, tenant_id, tools)):
        raise BadInput(*misfits)
    return contract


def _blanks(source: Source, entry: YamlMap) -> Iterator[Problem]:
    """A bare `allowed_tools:` looks like "none", but would leave all of them allowed."""
    for name, section in entry.items():
        for key, value in section.items() if isinstance(section, YamlMap) else ():
            if value is None:
                hint = "Write [] for none" if key in _LISTS else "Give one"
                yield source.problem((name, key), f"this has no value. {hint}, or remove the line.")


def _as_meant(key: str, value: Yaml) -> Any:
    if isinstance(value, YamlMap):
        return {inner: _as_meant(inner, item) for inner, item in value.items()}
    if key == "cost_usd" and isinstance(value, str):
        return value.removeprefix("$").strip()
    return listed(value) if key in _LISTS else value


def _misfits(
    source: Source, contract: DeskContract, tenant_id: str, tools: Collection[str]
) -> Iterator[Problem]:
    if not contract.modes:
        yield source.problem(("modes",), "name at least one mode, or remove the line.")
    if (named := contract.authority.tenant) not in (None, tenant_id):
        yield source.problem(
            ("authority", "tenant"),
            f"this is for {quoted(named or '')}, but the folder is being imported into "
            f"'{tenant_id}'. Import it into that tenant, or remove the line.",
        )
    for tool in contract.authority.allowed_tools or ():
        if tool not in tools:
            yield source.problem(
                ("authority", "allowed_tools"),
                f"neither the pack nor the gateway's settings give this tenant a tool "
                f"{quoted(tool)}. {suggestion(tool, tools)}",
            )
