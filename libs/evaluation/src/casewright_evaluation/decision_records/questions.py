"""Every question, once. The interview, the template, the reader and the record all use these."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from casewright_contracts.rules import Rules
from casewright_contracts.values import ID_LENGTH_MAX, clean_text

Packs = Mapping[str, Rules[Any]]
Answers = Mapping[str, str]
"""By each question's key. An optional one that was left open is absent."""

LADDER = {
    "fixed_workflow": "code takes every step",
    "model_routed_workflow": "a model picks one of several fixed paths",
    "bounded_planner_executor": "a model plans, and code checks and runs the plan",
    "human_supervised_agent": "a model picks each step, and a person approves each action",
    "narrow_autonomous_agent": "a few named actions need no person",
}
"""From the least autonomy to the most."""

_YES_NO = {"yes": "", "no": ""}
_SPELLINGS = {"y": "yes", "true": "yes", "n": "no", "false": "no"}


class BadAnswer(ValueError):
    """The message says what would be right."""


@dataclass(frozen=True)
class Question:
    key: str
    text: str
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each answer with its meaning. With none, the answer is free text."""
    optional: bool = False
    length_max: int = 4000

    def check(self, typed: str) -> str | None:
        """The answer as the record spells it."""
        answer = " ".join(clean_text(typed).split())
        how = f"Give one of: {', '.join(self.choices)}." if self.choices else self.text
        if not answer:
            if self.optional:
                return None
            raise BadAnswer(f"the answer is missing. {how}")
        if not self.choices:
            if len(answer) > self.length_max or any(c < " " or c == "\x7f" for c in answer):
                raise BadAnswer(f"give up to {self.length_max} printable characters.")
            return answer
        for choice in self.choices:
            if folded(choice) in (folded(answer), _SPELLINGS.get(folded(answer))):
                return choice
        raise BadAnswer(f"{answer[:60]!r} is not a possible answer. {how}")


def folded(name: str) -> str:
    return name.strip().casefold().replace("-", "_").replace(" ", "_")


def _scored(key: str, text: str, *meanings: str) -> Question:
    return Question(key, text, {str(points): each for points, each in enumerate(meanings)})


def _graded(key: str, text: str, *meanings: str) -> Question:
    return Question(key, text, dict(zip(("low", "medium", "high"), meanings, strict=True)))


SCORECARD = (
    _scored(
        "task_path",
        "How much do the steps vary?",
        "always the same",
        "they branch in a few places",
        "each depends on what the last one found",
    ),
    _scored(
        "input_structure",
        "What form does the input have?",
        "fixed fields",
        "fields mixed with free text",
        "free-form, and worded in many ways",
    ),
    _scored(
        "semantic_judgment",
        "Where must meaning be interpreted?",
        "nowhere",
        "at a few steps",
        "from start to end",
    ),
    _scored(
        "tool_composition",
        "How are the tools combined?",
        "in one order",
        "by a choice among a few",
        "anew for each case",
    ),
    _scored(
        "feedback_quality",
        "Can you tell whether a step went well?",
        "no",
        "for some steps",
        "for every step, as it happens",
    ),
    _scored(
        "planning_benefit",
        "What would a model's own planning gain?",
        "nothing",
        "something, in places",
        "it would replace rules that keep breaking",
    ),
)
VETOES = (
    Question("unreliable_authorization", "Must authorisation stay unreliable?", _YES_NO),
    Question("no_safe_termination", "Is it impossible to stop a run safely?", _YES_NO),
    Question("no_feedback", "Is it impossible to learn how an action turned out?", _YES_NO),
)
ASSESSMENT = (
    _graded(
        "decision_uncertainty",
        "How hard is it to foresee the right next step?",
        "rules can list every step",
        "the steps are known, their order is not",
        "the steps show only as the case unfolds",
    ),
    _graded(
        "action_consequence",
        "What does the worst wrong action cost?",
        "little, and it stays inside",
        "an outsider sees it, and it can be put right",
        "money, rights or lasting harm",
    ),
    Question("observable_environment", "Can a run see the state that it acts on?", _YES_NO),
    Question("verifiable_end_state", "Can code check that the task is done?", _YES_NO),
    Question("typed_tools", "Has every tool a typed contract?", _YES_NO),
    Question("reversible_failures", "Can every wrong action be undone?", _YES_NO),
    Question("representative_evaluation", "Can you evaluate on cases like the real ones?", _YES_NO),
)
DECISION = (
    Question("level", "Which level do you choose? Left open, the answers do.", LADDER, True),
    Question("rationale", "Why this level, and why would a simpler one not do?", optional=True),
    Question("raise_if", "What else would justify more autonomy?", optional=True),
    Question("lower_if", "What else would call for less?", optional=True),
    Question("decided_by", "Who answers for this decision?", length_max=ID_LENGTH_MAX),
)


def sections(packs: Packs, pack: str | None = None) -> dict[str, tuple[Question, ...]]:
    """In the order of asking. Once the pack is known, only its own planners are offered."""
    offering = [packs[pack]] if pack in packs and pack else packs.values()
    planners = {mode: "" for rules in offering for mode in rules.contracts}
    return {
        "subject": (
            Question("pack", "Which pack is this about?", dict.fromkeys(sorted(packs), "")),
            Question("planner", "Which of its planners?", planners),
        ),
        "scorecard": SCORECARD,
        "vetoes": VETOES,
        "assessment": ASSESSMENT,
        "decision": DECISION,
    }
