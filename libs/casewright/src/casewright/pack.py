"""A pack in one module: decorated functions, and defaults for the rest of its three parts."""

import inspect
from collections.abc import Callable, Collection, Coroutine, Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any, Concatenate, Generic, Literal, ParamSpec, TypeVar, get_type_hints, overload

from pydantic import BaseModel, ValidationError, create_model

from casewright.tool_functions import Document, ToolFunction, answering_from
from casewright_contracts.contract import Authority, Goal, RunContract, workflow_contract
from casewright_contracts.effects import HTTP, MAIL, Effect, Mail
from casewright_contracts.errors import PackError, describe
from casewright_contracts.follow_ups import Triage
from casewright_contracts.models import ASK_MODEL
from casewright_contracts.observations import OPEN_CASE, Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.own_actions import ActionPlan, OwnAction
from casewright_contracts.planners import Planner, Planners, Workflow
from casewright_contracts.rules import CannotAct, Rules
from casewright_contracts.runs import Decision, Draft, RecommendedAction, Result, Status
from casewright_contracts.tools import Tool, Tools
from casewright_planning import Auto, Brief, Conclusion, Loop
from casewright_planning.endings import ENDINGS

Case = TypeVar("Case", bound=BaseModel)
Function = TypeVar("Function", bound=Callable[..., Any])
P = ParamSpec("P")
T = TypeVar("T")

_ENGINES_NAMES = (OPEN_CASE, ASK_MODEL, *ENDINGS)


@dataclass(eq=False)
class Pack(Generic[Case]):
    """A pack in one module. `Pack(case, …)` takes the Pydantic model of a case's fields.

    All of its functions but the tools are replayed, so they use no clock, randomness or I/O.
    """

    case: type[Case]
    _: KW_ONLY
    settles: Collection[str] = ()
    """The decisions with which a run has succeeded."""
    escalates: Collection[str] = ()
    """The decisions that go to a person. `INSUFFICIENT_EVIDENCE` always does."""
    instructions: str = ""
    """For a model. With them, the pack has the modes `agent` and `auto`."""
    version: str = "1"
    """The pack's version, which each run's ledger records."""
    tool_seconds: float = 0
    """How long a tool may take. Otherwise a setting says."""

    _tools: list[ToolFunction] = field(default_factory=list, init=False)
    _checks: list[Callable[..., Any]] = field(default_factory=list, init=False)
    _effects: dict[Callable[..., Any], tuple[str, ...]] = field(default_factory=dict, init=False)
    _actions: list[OwnAction[Any]] = field(default_factory=list, init=False)
    _workflow: Callable[..., Any] | None = field(default=None, init=False)
    _triage: Callable[..., Any] | None = field(default=None, init=False)
    _names: set[str] = field(default_factory=set, init=False)

    def __post_init__(self) -> None:
        if not _is_model(self.case):
            raise PackError("Give Pack the class of its cases: a subclass of Frozen or BaseModel.")
        if isinstance(self.settles, str) or isinstance(self.escalates, str):
            raise PackError('Give `settles` and `escalates` as lists, as in settles=["REPAY"].')
        if both := sorted({*self.settles} & {*self.escalates}):
            raise PackError(f"'{both[0]}' is in both `settles` and `escalates`. Keep it in one.")

    @overload
    def tool(
        self, function: Callable[Concatenate[list[Document], P], Coroutine[Any, Any, T]]
    ) -> Callable[P, T]: ...
    @overload
    def tool(self, function: Callable[Concatenate[list[Document], P], T]) -> Callable[P, T]: ...
    @overload
    def tool(self, function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]: ...
    @overload
    def tool(self, function: Callable[P, T]) -> Callable[P, T]: ...
    def tool(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Marks a read. Its docstring describes it to a model, and a `TimeoutError` has it tried
        again. A first parameter of the type `list[Document]` gets the case's files."""
        self._take_name(function)
        self._tools.append(ToolFunction(function, self.tool_seconds))
        return self._tools[-1]

    def workflow(self, function: Callable[[Case], Decision]) -> Callable[[Case], Decision]:
        """Marks the function that takes the case and returns a `Decision`."""
        if self._workflow:
            raise PackError("A pack has one workflow. Have it call the other as a plain function.")
        self._workflow = _taking(function, "case")
        return function

    def check(self, function: Function) -> Function:
        """Marks a function that takes the case and a decision, whoever made it. It returns what is
        wrong, or None."""
        self._checks.append(_taking(function, "case", "decision"))
        return function

    def effect(self, *decisions: str) -> Callable[[Function], Function]:
        """Marks a function that follows these decisions. It takes the case, and returns a `Mail`,
        an `Effect` or None."""
        if not decisions or not all(isinstance(each, str) for each in decisions):
            raise PackError('Say which decisions an effect follows, as in @pack.effect("REPAY").')
        for code in decisions:
            self._require_declared(code)

        def add(function: Function) -> Function:
            self._take_name(function)
            self._effects[_taking(function, "case")] = decisions
            return function

        return add

    def triage(self, function: Function) -> Function:
        """Marks the function that takes the case and its decision, and returns a `Triage`."""
        if self._triage:
            raise PackError("A pack has one triage. Join the two functions.")
        self._triage = _taking(function, "case", "decision")
        return function

    def action(self, label: str) -> Callable[[Function], Function]:
        """Marks what a person may propose. It takes the case and a form, and returns an
        `ActionPlan`."""
        if not isinstance(label, str):
            raise PackError('Give an action its label, as in @pack.action("Repay a part").')

        def add(function: Function) -> Function:
            self._take_name(function)
            second = [*inspect.signature(_taking(function, "case", "form")).parameters][1:2]
            form: Any = get_type_hints(function).get("".join(second))
            if not _is_model(form):
                raise PackError(
                    f"The action '{function.__name__}' has no form. Annotate its second "
                    "parameter with a Pydantic model."
                )
            plan = partial(Pack._plan_action, self, function)
            self._actions.append(OwnAction(function.__name__, label, form, plan))
            return function

        return add

    @property
    def rules(self) -> Rules[Result]:
        """The `Rules` that it makes."""
        goal = Goal(type="decide_case", success="the case has a decision that passes the checks")
        authority = Authority(
            allowed_tools=tuple(tool.spec.name for tool in self._tools),
            forbidden_effects=tuple(effect.__name__ for effect in self._effects),
        )
        workflow = workflow_contract(goal, authority)
        agent = RunContract(goal=goal, authority=authority)
        return Rules(
            version=self.version,
            case=self.case,
            result=Result,
            tools=[tool.spec for tool in self._tools],
            contracts={mode: workflow if mode == "workflow" else agent for mode in self.planners},
            escalating=frozenset(self.escalates),
            verify=lambda result, seen: self._objections(result.decision, seen),
            effects=lambda result, seen: self._effects_of(result.decision, seen),
            triage=self._triage_of if self._triage else None,
            actions=tuple(self._actions),
            default_mode=None if self._workflow else "agent",
        )

    @property
    def planners(self) -> Planners:
        """Its planner for each mode."""
        # Partials, since a rollout finds a planner's code through them, and not through methods.
        workflow = Workflow(partial(Pack._decide, self)) if self._workflow else None
        planners: dict[str, Planner] = {"workflow": workflow} if workflow else {}
        if self.instructions:
            codes: Any = Literal[self._codes]
            stated = create_model("Decision", __base__=Decision, code=(codes, ...))
            build = partial(Pack._result, self)
            conclusion = Conclusion("End with your decision, and why.", stated, build, reads=True)
            specs = [tool.spec for tool in self._tools]
            brief = Brief(self.instructions, specs, conclusion, workflow)
            planners |= {"agent": Loop(brief), **({"auto": Auto(brief)} if workflow else {})}
        if not planners:
            raise PackError(
                "Nothing decides this pack's cases. Put @pack.workflow above a function, or give "
                "Pack `instructions` for a model."
            )
        return planners

    @property
    def tools(self) -> Tools:
        """The `Tools` that it makes."""
        return Tools(case=self.case, tools=[Tool(tool.spec, tool.read) for tool in self._tools])

    @property
    def _codes(self) -> tuple[str, ...]:
        declared = (*sorted(self.settles), *sorted(self.escalates))
        return tuple(dict.fromkeys((*declared, Status.INSUFFICIENT_EVIDENCE.value)))

    def _take_name(self, function: Callable[..., Any]) -> None:
        name = function.__name__
        if name in _ENGINES_NAMES:
            raise PackError(f"casewright uses the name '{name}' itself. Rename the function.")
        if name in self._names:
            raise PackError(f"Two tools, effects or actions are called '{name}'. Rename one.")
        self._names.add(name)

    def _require_declared(self, code: str) -> None:
        if code not in self._codes:
            raise PackError(
                f"The pack has no decision '{code[:100]}'. Add it to Pack's `settles` or "
                f"`escalates`, or use one of: {', '.join(self._codes)}."
            )

    def _call(self, function: Callable[..., Any], gives: Any, seen: Observed, *more: object) -> Any:
        case = seen.case(self.case)
        try:
            with answering_from(seen):
                value = function(case, *more)
        except ValidationError as error:
            if error.title != Mail.__name__ or function is self._workflow:
                raise
            raise _no_mail(function.__name__, error) from error
        if not isinstance(value, gives):
            raise PackError(
                f"'{function.__name__}' returned {type(value).__name__}. Have it return "
                f"{' or '.join(each.__name__ for each in gives).replace('NoneType', 'None')}."
            )
        return value

    def _decide(self, seen: Observed) -> Result:
        assert self._workflow
        return self._result(self._call(self._workflow, (Decision,), seen), seen)

    def _result(self, decision: Decision, seen: Observed) -> Result:
        """Runs the checks, effects and triage too: only a planner can have their reads made."""
        self._require_declared(decision.code)
        effects: list[Effect] = []
        if not any(self._objections(decision, seen)):
            with suppress(CannotAct):  # The orchestrator meets it again, and tells a person.
                effects = self._effects_of(decision, seen)
        if self._triage:
            self._call(self._triage, (Triage,), seen, decision)
        action = RecommendedAction(type="none" if decision.code in self.settles else "review")
        if effects:
            policy: Literal["human_approval_required"] = "human_approval_required"
            action = RecommendedAction(type=effects[0].type, execution_policy=policy)
        drafts = (Draft(**each.arguments) for each in effects if each.channel == MAIL)
        return Result(
            decision=Decision(code=decision.code, explanation=decision.explanation),
            recommended_action=action,
            draft_notification=next(drafts, None),
            evidence=_evidence(seen),
        )

    def _objections(self, decision: Decision, seen: Observed) -> Iterator[str]:
        for check in self._checks:
            if (reason := self._call(check, (str, type(None)), seen, decision)) is not None:
                yield reason or f"The check '{check.__name__}' objects."

    def _effects_of(self, decision: Decision, seen: Observed) -> list[Effect]:
        effects = []
        for function in (each for each, codes in self._effects.items() if decision.code in codes):
            made = self._call(function, (Mail, Effect, type(None)), seen)
            if isinstance(made, Mail):
                made = Effect(type=function.__name__, channel=MAIL, arguments=made.model_dump())
            if made:
                _require_receiver(made)
                effects.append(made)
        return effects

    def _triage_of(self, result: Result, seen: Observed) -> Triage:
        assert self._triage
        triage: Triage = self._call(self._triage, (Triage,), seen, result.decision)
        return triage

    def _plan_action(self, function: Callable[..., Any], form: Any, seen: Observed) -> ActionPlan:
        plan: ActionPlan = self._call(function, (ActionPlan,), seen, form)
        for effect in plan.effects:
            _require_receiver(effect)
        return plan


def _is_model(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, BaseModel)


def _taking(function: Function, *parameters: str) -> Function:
    name = function.__name__
    if inspect.iscoroutinefunction(function):
        raise PackError(f"'{name}' cannot be async. Make it a plain def, and move I/O to a tool.")
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        wanted = f"def {name}({', '.join(parameters)})"
        raise PackError(f"'{name}' has the wrong parameters. Write `{wanted}`.") from None
    return function


def _require_receiver(effect: Effect) -> None:
    """Before a person is asked to approve what could go nowhere."""
    if effect.channel not in (MAIL, HTTP):
        raise PackError(
            f"Nothing receives the effect '{effect.type}' on the channel '{effect.channel}'. "
            "Use MAIL, or HTTP for a system of your own."
        )
    if effect.channel == MAIL:
        try:
            Mail.model_validate(effect.arguments)
        except ValidationError as error:
            raise _no_mail(effect.type, error) from error
    for following in effect.then:
        _require_receiver(following)


def _no_mail(name: str, error: ValidationError) -> CannotAct:
    fault = describe(error)
    if any(each["loc"] == ("to",) for each in error.errors()):
        fault = "`to` must be one mail address"
    return CannotAct(f"The mail of '{name}' cannot be sent: {fault}. Mend the case, or the pack.")


def _evidence(seen: Observed) -> tuple[Evidence, ...]:
    return tuple(dict.fromkeys(cited for each in seen.all for cited in each.evidence))
