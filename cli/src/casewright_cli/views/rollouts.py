"""Rollouts, for a terminal."""

from collections.abc import Sequence

from casewright_cli.views.output import out, plain, say, table
from casewright_cli.views.runs import minute
from casewright_contracts.values import Json


def show_list(rollouts: Sequence[Json]) -> None:
    if not rollouts:
        say("No planner has a rollout. `rollout start` begins one.")
        return
    rows = [
        (
            f"{each['pack']}/{each['planner']}",
            _stage(each["stage"]),
            minute(each["since"]),
            ", ".join(gate["gate"] for gate in each["promotion"] if not gate["met"]),
        )
        for each in rollouts
    ]
    _table(("Planner", "Stage", "Since (UTC)", "Gates not met"), rows)


def show(rollout: Json) -> None:
    name, since = f"{rollout['pack']}/{rollout['planner']}", minute(rollout["since"])
    say(f"{name}: {_stage(rollout['stage'])} since {since} UTC", "bold")
    if known := rollout["fingerprint"]:
        say(f"Model: {', '.join(known['models']) or 'none'}. Prompt: {known['prompt'][:12]}.")
    if rollout["incumbent"]:
        say(f"Compared with: {rollout['incumbent']}.")
    if standing := rollout["standing"]:
        say(
            f"Standing approval {standing['id']}, by {standing['granted_by']}: "
            f"{', '.join(standing['types'])}, up to {standing['daily_cap']} a day, "
            f"{standing['sample']:.0%} reviewed."
        )
    if record := rollout["record"]:
        say(
            f"Decision record {record['digest'][:12]}, by {record['by']}: {record['level']}. "
            f"Vetoes: {', '.join(record['vetoes']) or 'none'}."
        )
    for title, gates in [
        (f"Gate to {_stage(rollout['next_stage'] or '')}", rollout["promotion"]),
        ("Rollback gate", rollout["rollback"]),
    ]:
        rows = [(each["gate"], "yes" if each["met"] else "no", each["detail"]) for each in gates]
        _table((title, "Holds", "Evidence"), rows)
    _table(
        ("Disagreement on", "Its run", "It said", "The incumbent said"),
        [
            (each["case_id"], each["candidate_run_id"], each["candidate"], each["incumbent"])
            for each in rollout["disagreements"]
        ],
    )
    _table(
        ("To review", "Case", "Approved (UTC)"),
        [(each["approval_id"], each["case_id"], minute(each["at"])) for each in rollout["samples"]],
    )
    _table(
        ("When (UTC)", "Change", "Stage", "By", "Why"),
        [
            (minute(e["at"]), e["action"], _stage(e["stage"] or ""), e["by"], e["reason"])
            for e in rollout["history"]
        ],
    )


def _stage(stage: str) -> str:
    return stage.replace("_", "-")


def _table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        made = table(*headers, whole=2)
        for row in rows:
            made.add_row(*map(plain, row))
        out.print("", made)
