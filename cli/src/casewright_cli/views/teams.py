"""A team's work as a person reads it: the tree of its agents, then what they found."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from casewright_cli.views.output import out, plain, say, table
from casewright_contracts.handoffs import DELEGATE
from casewright_contracts.messages import ROOT_AGENT
from casewright_contracts.models import ASK_MODEL
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.values import Json

_STYLES = {"success": "green", "insufficient": "yellow", "running": "", "cancelled": "dim"}
_HEADINGS = {
    "finding": "Findings",
    "assumption": "Assumptions",
    "risk": "Risks",
    "question": "Open questions",
}


def show_tree(agents: Sequence[Json], ledger: Sequence[Json] = ()) -> None:
    """The ledger adds the names of the tools, and the refusals."""
    tools, refusals = _deeds(ledger)
    rows = table("Agent", "Status", "By", "Steps", "Tools", *(["Refusals"] if ledger else []))
    for branch, agent in _branches(agents, None, ""):
        cells = [
            plain(branch + label(agent)),
            plain(agent["status"], _STYLES.get(agent["status"], "red")),
            plain(", ".join(agent["models"]) or "code"),
            plain(agent["steps"]),
        ]
        if ledger:
            cells += [plain(_counted(tools[agent["id"]])), plain(_counted(refusals[agent["id"]]))]
        else:
            cells.append(plain(agent["tool_calls"]))
        rows.add_row(*cells)
    say()
    out.print(rows)
    for agent in agents:
        for error in agent["errors"]:
            say(_one_line(f"{label(agent)}: {error}"), "red")


def show_findings(team: Json) -> None:
    for heading, lines in sections(team).items():
        say(f"\n{heading}", "bold")
        for line in lines:
            say(f"  {_one_line(line)}")


def sections(team: Json) -> dict[str, list[str]]:
    """By heading, without those that have nothing under them."""
    standing = [entry for entry in team["workspace"] if not entry["superseded_by"]]
    found = {
        heading: [_entry(entry) for entry in standing if entry["entry_type"] == kind]
        for kind, heading in _HEADINGS.items()
    }
    found["Conflicts"] = list(_conflicts(team))
    found["Missing evidence"] = list(team["missing_evidence"])
    if decision := team["supervisor"]:
        status = decision["final_status"].replace("_", " ").capitalize()
        found["The supervisor's decision"] = [f"{status}. {decision['rationale']}"]
    return {heading: lines for heading, lines in found.items() if lines}


def label(agent: Json) -> str:
    return str(agent["id"] if agent["parent"] else agent["name"])


def by_model(run: Json) -> list[str]:
    """The agents that have called a model."""
    return list(dict.fromkeys(a["name"] for a in run["agents"] if a["by"] == "model"))


def unresolved(run: Json) -> list[str]:
    conflicts = _report(run).get("conflicts", ())
    return [each["description"] for each in conflicts if each["resolution_status"] != "resolved"]


def for_a_person(run: Json) -> str | None:
    """Why the supervisor wants a person to look, whatever the decision."""
    decision = _report(run).get("supervisor")
    flagged = decision and decision["final_status"] == "requires_human_approval"
    return str(decision["rationale"]) if decision and flagged else None


def missing_evidence(run: Json) -> list[str]:
    return list(_report(run).get("missing_evidence", ()))


def summary(runs: Sequence[Json]) -> str:
    models = Counter(name for run in runs for name in by_model(run))
    who = f"A model was called for {_counted(models)}." if models else "Every agent was code."
    divided = sum(bool(unresolved(run)) for run in runs)
    lacking = sum(bool(missing_evidence(run)) for run in runs)
    flagged = sum(bool(for_a_person(run)) for run in runs)
    return (
        f"{who} Conclusions with an unresolved conflict: {divided:,}. "
        f"With missing evidence: {lacking:,}. Flagged for a person: {flagged:,}."
    )


def _report(run: Json) -> Json:
    return (run["result"] or {}).get("team") or {}


def _branches(agents: Sequence[Json], parent: str | None, stem: str) -> Iterator[tuple[str, Json]]:
    children = [agent for agent in agents if agent["parent"] == parent]
    for agent in children:
        twig, below = ("└─ ", "   ") if agent is children[-1] else ("├─ ", "│  ")
        yield (stem + twig if parent else ""), agent
        yield from _branches(agents, agent["id"], stem + below if parent else "")


def _deeds(ledger: Sequence[Json]) -> tuple[dict[str, Counter[str]], dict[str, Counter[str]]]:
    """By agent: the tools that answered it, and the checks that refused it."""
    tools: dict[str, Counter[str]] = defaultdict(Counter)
    refusals: dict[str, Counter[str]] = defaultdict(Counter)
    for entry in ledger:
        if (payload := entry["payload"]) is None:
            continue
        agent = payload.get("agent", ROOT_AGENT)
        if entry["kind"] == "refused":
            refusals[agent][payload["by"]["check"]] += 1
        elif entry["kind"] == "observed":
            tool = payload["observation"]["call"]["tool"]
            if tool not in (DELEGATE, ASK_MODEL, OPEN_CASE):
                tools[agent][tool] += 1
    return tools, refusals


def _counted(names: Counter[str]) -> str:
    return ", ".join(f"{name} ({n:,})" if n > 1 else name for name, n in names.items())


def _entry(entry: Json) -> str:
    marks = [entry["author_agent"], *(f"restricted: {each}" for each in entry["restricted"])]
    if entry["confidence"] is not None:
        marks.append(f"confidence {entry['confidence']:g}")
    return f"{entry['entry_id']} ({', '.join(marks)}) {entry['content']}"


def _conflicts(team: Json) -> Iterator[str]:
    entries = {entry["entry_id"]: entry for entry in team["workspace"]}
    for conflict in team["conflicts"]:
        yield f"{conflict['resolution_status'].capitalize()}. {conflict['description']}"
        if ruling := entries.get(conflict["resolved_by"]):
            yield f"Ruling: {_entry(ruling)}"
        yield from (f"Dissent: {_entry(entries[e])}" for e in conflict["dissent"] if e in entries)


def _one_line(text: str) -> str:
    """So that what an agent wrote cannot pass for a heading or another agent's finding."""
    return " ".join(text.split())
