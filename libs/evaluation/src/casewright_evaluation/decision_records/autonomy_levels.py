"""How far up the ladder the answers reach. Each answer can only hold the level down."""

from casewright_contracts.contract import RunContract
from casewright_contracts.values import Frozen
from casewright_evaluation.decision_records.questions import LADDER, SCORECARD, VETOES, Answers

LEVELS = FIXED, ROUTED, PLANNED, SUPERVISED, AUTONOMOUS = tuple(LADDER)


class Band(Frozen):
    name: str
    least: int
    most: int
    advice: str
    ceiling: str


BANDS = tuple(
    Band(name=name, least=least, most=most, advice=advice, ceiling=ceiling)
    for name, least, most, advice, ceiling in [
        ("deterministic", 0, 3, "Use plain code, or a single model call.", FIXED),
        ("llm_enhanced_workflow", 4, 7, "Use a workflow, with a model at set steps.", ROUTED),
        ("constrained_agent", 8, 10, "One bounded agent is worth evaluating.", SUPERVISED),
        ("agent_likely", 11, 12, "An agent should pay. Prove it against a baseline.", AUTONOMOUS),
    ]
)

_CEILINGS = {
    **{(veto.key, "yes"): FIXED for veto in VETOES},
    ("decision_uncertainty", "low"): FIXED,
    ("decision_uncertainty", "medium"): PLANNED,
    ("action_consequence", "high"): SUPERVISED,
    ("observable_environment", "no"): ROUTED,
    ("verifiable_end_state", "no"): ROUTED,
    ("typed_tools", "no"): ROUTED,
    ("reversible_failures", "no"): SUPERVISED,
    ("representative_evaluation", "no"): ROUTED,
}


class Limit(Frozen):
    """An answer, and the highest level that it supports."""

    key: str
    answer: str
    ceiling: str


class AutonomyVerdict(Frozen):
    score: int
    band: Band
    vetoes: tuple[str, ...]
    limits: tuple[Limit, ...]
    ceiling: str
    level: str
    warnings: tuple[str, ...]


def judge(answers: Answers, contract: RunContract) -> AutonomyVerdict:
    """The answers score six criteria from 0 to 2, and each answer can only hold the level down.
    From least to most autonomy, the highest level that they support is:

    - `fixed_workflow` if the score is 0 to 3, decision uncertainty is low, or a veto applies:
      `unreliable_authorization`, `no_safe_termination` or `no_feedback`.
    - `model_routed_workflow` if the score is 4 to 7, or there is no observable environment,
      verifiable end state, typed tools or representative evaluation.
    - `bounded_planner_executor` if decision uncertainty is medium.
    - `human_supervised_agent` if the score is 8 to 10, action consequence is high, or a failure
      cannot be undone.
    - `narrow_autonomous_agent` otherwise.

    A higher `level` may be chosen, and gets a warning. If it is left open, it is the highest that
    both the answers and the planner support, but never `narrow_autonomous_agent`.
    """
    score = sum(int(answers[each.key]) for each in SCORECARD)
    band = next(each for each in BANDS if each.least <= score <= each.most)
    found = [Limit(key="score", answer=str(score), ceiling=band.ceiling)] + [
        Limit(key=key, answer=answer, ceiling=ceiling)
        for (key, answer), ceiling in _CEILINGS.items()
        if answers[key] == answer
    ]
    found.sort(key=lambda limit: LEVELS.index(limit.ceiling))
    ceiling, fitting = found[0].ceiling, _levels_of(answers["planner"], contract)
    # Nobody gets autonomy by leaving a question open.
    level = answers.get("level") or min(ceiling, fitting[-1], SUPERVISED, key=LEVELS.index)

    warnings = []
    if LEVELS.index(level) > LEVELS.index(ceiling):
        warnings.append(f"The level {level} is above what the answers support: {ceiling}.")
    if level not in fitting:
        warnings.append(
            f"The planner {answers['planner']} does not work at the level {level}, "
            f"but at {' or '.join(fitting)}."
        )
    if answers["feedback_quality"] == "0" and answers["no_feedback"] == "no":
        warnings.append("feedback_quality is 0. Check whether the veto no_feedback applies.")
    return AutonomyVerdict(
        score=score,
        band=band,
        vetoes=tuple(each.key for each in VETOES if answers[each.key] == "yes"),
        limits=tuple(each for each in found if each.ceiling != AUTONOMOUS),
        ceiling=ceiling,
        level=level,
        warnings=tuple(warnings),
    )


def _levels_of(planner: str, contract: RunContract) -> tuple[str, ...]:
    if not contract.budgets.model_calls:
        return (FIXED,)
    if planner == "workflow":
        return (FIXED, ROUTED)
    # A team's members are code until they are given a model.
    return LEVELS if planner == "team" else (PLANNED, SUPERVISED, AUTONOMOUS)
