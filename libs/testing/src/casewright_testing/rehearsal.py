"""A desk in memory, and what a run on it has done."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from casewright.pack import Pack
from casewright_cli import packs
from casewright_contracts.contract import Mode
from casewright_contracts.contract_changes import ContractChanges
from casewright_contracts.effects import Action
from casewright_contracts.models import Prompt
from casewright_contracts.observations import ToolCall
from casewright_contracts.planners import Planners
from casewright_contracts.proposals import Refusal
from casewright_contracts.rules import Rules
from casewright_contracts.runs import InvestigationRequest, Run
from casewright_contracts.tools import NO_FOLDER, Tools
from casewright_contracts.values import Json, json_fields
from casewright_orchestrator.core.decide import new_run
from casewright_orchestrator.core.turn import World
from casewright_orchestrator.replay.offline import play
from casewright_testing.gateway import Gateway, StandIns
from casewright_testing.pack_errors import surfaced, watched_rules
from casewright_testing.records import PACK, TENANT, MemoryRecords
from casewright_testing.scripts import ScriptedModel
from casewright_testing.stage import Stage
from casewright_testing.worker import Worker

START = datetime(2030, 1, 1, tzinfo=UTC)
APPROVAL_SECONDS = 86_400
_ROLES = ("read", "investigate")
_TRACEPARENT = f"00-{'1' * 32}-{'1' * 16}-00"

Files = str | os.PathLike[str] | Mapping[str, str | bytes]


@dataclass(frozen=True)
class Played:
    """What a rehearsed run has done."""

    run: Run
    """As the API gives it."""
    refusals: list[Refusal]
    """What the gate refused, each with its `check` and `reason`."""
    effects: list[Action]
    """What was put forward for approval. A rehearsal carries nothing out."""
    reads: list[ToolCall]
    """Every attempt that reached a tool."""
    seconds: float
    """On the virtual clock, from the request until the run stopped or began to wait."""
    prompts: list[Prompt] = field(repr=False)
    """What a model was asked."""
    ledger: list[Json] = field(repr=False)
    """Each entry has a `kind` and a `payload`."""

    @property
    def decision(self) -> str | None:
        """The result's code, if the run has concluded."""
        return self.run.result.decision.code if self.run.result else None


class Rehearsal:
    """`Rehearsal(pack, files, remember=False)` plays runs on a desk in memory, under a virtual
    clock.

    `pack` is a `Pack`, the name of a pack's module, or `(RULES, PLANNERS, TOOLS)`. `files` is a
    folder, or each file's content by its path; by default, the package's `demo` folder. A pack that
    takes no folder starts empty. `case_ids` and `warnings` are what the importer found.

    Runs do not affect each other, unless `remember` lets tools recall what earlier ones have left.
    Tools have no time limit. What the pack's own code raises, `BadInput` too, is raised here.
    """

    def __init__(
        self,
        pack: Pack[Any] | str | tuple[Rules[Any], Planners, Tools],
        files: Files | None = None,
        *,
        remember: bool = False,
    ) -> None:
        self._remember = remember
        demo = None
        if isinstance(pack, Pack):
            pack = pack.rules, pack.planners, pack.tools
        elif isinstance(pack, str):
            demo = packs.demo_folder_of(pack)
            part = packs.part_of
            pack = part(pack, "rules"), part(pack, "planners"), part(pack, "tools")
        self._rules: Rules[Any]
        self._rules, self._planners, self._tools = pack
        if files is None and self._tools.expects != NO_FOLDER:
            files = demo if demo and demo.is_dir() else None
            if files is None and self._tools.case is None:
                raise TypeError("Give the desk's folder or files.")
        self._records = MemoryRecords(self._tools, None if files is None else _contents(files))
        self.case_ids = self._records.case_ids
        self.warnings = self._records.warnings

    def put_case(self, case_id: str, fields: Mapping[str, object]) -> None:
        """Adds or changes a case, as `PUT /v1/cases/{id}` does for a pack with `Tools.case`."""
        if self._tools.case is None:
            raise TypeError("The pack's Tools have no `case` model. Give the desk's files instead.")
        self._records.put_case(self._tools.case, case_id, json_fields(fields))

    def add_file(
        self, case_id: str, file: str | os.PathLike[str] | bytes, *, name: str | None = None
    ) -> None:
        """`file` is a path, or the content."""
        if case_id not in self.case_ids:
            raise LookupError(f"There is no case '{case_id}'. Add it first, with put_case.")
        if not isinstance(file, bytes):
            name, file = name or Path(file).name, Path(file).read_bytes()
        self._records.attach(case_id, name or "document", file)

    def correct(self, case_id: str, file: str, types: Sequence[str]) -> None:
        """A handler's word on all that the file of this name holds, for the runs that follow."""
        self._records.correct(case_id, file, types, START)

    def investigate(
        self,
        case_id: str,
        *,
        mode: Mode = "workflow",
        model: ScriptedModel | None = None,
        send: bool = False,
        contract: Json | None = None,
        timeouts: Mapping[str, int] | None = None,
        declared: StandIns | None = None,
        twice: bool = False,
        now: datetime = START,
    ) -> Played:
        """Plays one run, until it ends or needs a person.

        - `model` stands in for a model. Without one, `agent` and `auto` stop as
          `model_not_configured`, and a workflow's question fails as `no_model`.
        - `send` asks for `send_after_approval`, and `contract` narrows as in a request.
        - `timeouts` says, by tool, how many of its first calls time out, after 5 seconds each.
        - `declared` has, for each of the tenant's own reading tools, a function from its arguments
          to its result.
        - `twice` delivers each read and plan twice. A model is still asked once.
        - `now` is when the virtual clock starts.
        """
        request = InvestigationRequest(
            request_id="rehearsal",
            tenant_id=TENANT,
            case_id=case_id,
            mode=mode,
            notification_action="send_after_approval" if send else "draft",
            contract=ContractChanges.model_validate(contract) if contract else None,
        )
        gateway = Gateway(self._tools, self._records, timeouts or {}, declared or {})
        worker = Worker(self._planners, model)
        stage = Stage(gateway, worker, model.seconds if model else 0, copies=2 if twice else 1)
        run = new_run("run_rehearsal", request, "rehearsal", _TRACEPARENT, now, _ROLES)
        world = World(now, {PACK: watched_rules(self._rules)}, APPROVAL_SECONDS)
        with surfaced():
            run, ledger = play(run, world, stage.respond)
        for message in stage.remembered if self._remember else ():
            self._records.keep(message)
        return Played(
            run=run.view(),
            refusals=[each for agent in run.work.agents.values() for each in agent.refusals],
            effects=stage.effects,
            reads=gateway.reads,
            seconds=run.work.seconds_spent,
            prompts=worker.prompts,
            ledger=to_jsonable_python(ledger),
        )


def _contents(files: Files) -> dict[str, bytes]:
    if isinstance(files, Mapping):
        return {path: c.encode() if isinstance(c, str) else c for path, c in files.items()}
    folder = Path(files)
    if not folder.is_dir():
        raise NotADirectoryError(f"{folder} is not a folder.")
    paths = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if not any(name.startswith(".") for name in path.parts[:-1])
    }
