"""The file given to `replay` replaces the desk's own, so a policy that it leaves out is gone.

It is checked as in an import, and a fault exits with 2. A `desk.yaml` beside the policies says how
their dates and numbers are written. `--policies` covers only claims. A contract applies to workflow
runs only if its `modes` include `workflow`.
"""

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from casewright_cli import packs
from casewright_cli.commands.client_options import ClientOptions
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.stack.admin import ask, ledger_key
from casewright_cli.stack.connection import home_database
from casewright_cli.stack.home import Home
from casewright_contracts.contract_changes import DeskContract
from casewright_contracts.errors import BadInput
from casewright_contracts.observations import Observation, OpenedCase
from casewright_contracts.what_if import WhatIfReads, WithPolicies
from casewright_intake.limits import YAML_BYTES_MAX
from casewright_intake.yaml_files import load_yaml
from casewright_orchestrator.replay import histories
from casewright_orchestrator.replay.histories import History, RunSelection
from casewright_orchestrator.replay.stand_ins import InstalledPacks
from casewright_orchestrator.replay.what_if import Change, with_contracts


def read_histories(options: ClientOptions, wanted: RunSelection) -> Generator[History, None, None]:
    """With a key or a URL, of one tenant. A home's owner reads those of all its tenants."""
    if options.url or options.api_key:
        with options.connect("to_read") as client:
            since = wanted.since and wanted.since.isoformat()
            query = {"run_id": wanted.run_ids, "case_id": wanted.case_ids, "since": since}
            yield from map(
                History.model_validate, client.items("api", "/v1/audit/histories", **query)
            )
        return
    home = Home(options.home)
    if not home.used:
        raise Failure(f"{home.path} holds no casewright data. Name the right --home.")
    with home_database(home) as url:
        wanted, after = replace(wanted, tenant_id=options.tenant), None
        page = partial(histories.page, key=ledger_key(home), wanted=wanted)
        while found := ask(url, "orchestrator", partial(page, after=after)):
            yield from found
            after = found[-1].run_id


def packs_with_policies() -> dict[str, WithPolicies]:
    return {name: pack.with_policies for name, pack in packs.tools().items() if pack.with_policies}


def change_of(policies: Path | None, contract: Path | None, code: InstalledPacks) -> Change:
    """Raises `BadInput`: now, or for a contract also when it meets a run that it cannot fit."""
    supposers = {}
    if policies:
        file, desk = _read(policies), policies.with_name("desk.yaml")
        layout = _read(desk) if desk.is_file() else None
        supposers = {name: read(file, layout) for name, read in packs_with_policies().items()}
    contracts = _ContractFile(contract, code) if contract else None

    def change(history: History, reads: Sequence[Observation]) -> WhatIfReads:
        if contracts:
            reads = with_contracts(reads, contracts.of(history, reads[0]))
        return supposers.get(history.pack or "", WhatIfReads)(reads)

    return change


class _ContractFile:
    """Which tools it may name depends on a run's pack and tenant."""

    def __init__(self, path: Path, code: InstalledPacks) -> None:
        self._name, self._content = _read(path)
        if not load_yaml(self._name, self._content):
            raise BadUsage(
                f"{path} holds no contract. Write one like `budgets: {{tool_calls: 8}}`."
            )
        self._code = code
        self._parsed = cache(self._parse)

    def of(self, history: History, opening: Observation) -> list[DeskContract]:
        case = OpenedCase.model_validate(opening.output)
        tools = (*self._code.rules[case.pack].tool_named, *(tool.name for tool in case.tools))
        return self._parsed(history.tenant_id, case.pack, tools)

    def _parse(self, tenant_id: str, pack: str, tools: tuple[str, ...]) -> list[DeskContract]:
        from casewright_gateway.records.contract_file import contract_record

        try:
            record = contract_record({"contract.yaml": self._content}, tenant_id, pack, tools)
        except BadInput as bad:
            renamed = (each.model_copy(update={"file": self._name}) for each in bad.problems)
            raise BadInput(*renamed) from None
        assert record
        return [DeskContract.model_validate(each) for each in record.body["contracts"]]


def _read(path: Path) -> tuple[str, bytes]:
    try:
        with path.open("rb") as file:
            return str(path), file.read(YAML_BYTES_MAX + 1)
    except OSError as error:
        raise BadUsage(f"Cannot read {path}: {error.strerror}.") from None
