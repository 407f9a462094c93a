"""Runs as a person reads them."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from rich.panel import Panel

from casewright_cli.views import teams
from casewright_cli.views.output import out, plain, say, table
from casewright_contracts.narration import details, in_words, summary
from casewright_contracts.result_parts import Line, ResultParts, parts_of
from casewright_contracts.values import Json

ROWS_MAX = 300

_STYLES = {"SUCCEEDED": "green", "WAITING_APPROVAL": "cyan", "RUNNING": "", "CANCELLED": "dim"}
_TONES = {"passed": "green", "failed": "red", "unchecked": "dim"}


def outcome(run: Json) -> str:
    return in_words(run["result"]["decision"]["code"] if run["result"] else run["status"])


def why(run: Json) -> str:
    return str(
        run["result"]["decision"]["explanation"] if run["result"] else run["stop_detail"] or ""
    )


def source_of(evidence: Json, parts: ResultParts) -> str:
    """A file by its name, where the result gives one. Anything else by its reference."""
    names = (file.name for file in parts.files if file.sha256 == evidence["sha256"])
    return next(names, str(evidence["ref"]))


def style_of(run: Json) -> str:
    if run["status"] == "SUCCEEDED" and run["result"] and run["result"]["draft_notification"]:
        return "yellow"
    return _STYLES.get(run["status"], "red")


def show_decisions(runs: Sequence[Json]) -> None:
    rows = table("Case", "Decision", "Why, and what to do")
    for run in runs[:ROWS_MAX]:
        reasons = plain(why(run))
        for conflict in teams.unresolved(run):
            reasons.append(plain(f"\nUnresolved: {conflict}", "red"))
        if flag := teams.for_a_person(run):
            reasons.append(plain(f"\nFor a person: {flag}", "yellow"))
        rows.add_row(plain(run["case_id"]), plain(outcome(run), style_of(run)), reasons)
    out.print(rows)
    if len(runs) > ROWS_MAX:
        say(f"... and {len(runs) - ROWS_MAX:,} more. --out and --json give them all.")
    counts = Counter(outcome(run).lower() for run in runs).most_common()
    cases = "1 case" if len(runs) == 1 else f"{len(runs):,} cases"
    say(f"\n{cases}: {', '.join(f'{count:,} {name}' for name, count in counts)}.", "bold")
    if any(run["mode"] == "team" for run in runs):
        say(f"{teams.summary(runs)} {_spending(runs)}")
    elif any(run["mode"] != "workflow" for run in runs):
        planners = Counter(run["planner"] for run in runs if run["planner"]).most_common()
        by = ", ".join(f"{count:,} by the {name}" for name, count in planners)
        say(f"Last word: {by or 'none'}. {_spending(runs)}")


def _spending(runs: Sequence[Json]) -> str:
    calls = sum(run["usage"]["model_calls"] for run in runs)
    cost = sum(Decimal(run["usage"]["cost_usd"]) for run in runs)
    gave_up = sum(run["fallback"] is not None for run in runs)
    fallbacks = f" {gave_up:,} of {len(runs):,} runs fell back from their model." if gave_up else ""
    return f"{calls:,} model calls, ${cost:.4f}.{fallbacks if len(runs) > 1 else ''}"


def show_list(runs: Sequence[Json]) -> None:
    rows = table("Run", "Case", "Status", "Decision", "Started (UTC)")
    for run in runs:
        rows.add_row(
            run["run_id"],
            plain(run["case_id"]),
            plain(in_words(run["status"]), style_of(run)),
            plain(outcome(run) if run["result"] else ""),
            minute(run["created_at"]),
        )
    out.print(rows if runs else "No runs.")


def show_run(run: Json, ledger: Sequence[Json] = (), same_stack: str = "") -> None:
    say(f"Run {run['run_id']}, case {run['case_id']}, {run['mode']} mode", "bold")
    if run["planner"] not in (None, run["mode"]):
        say(f"The {run['planner']} had the last word.")
    reason = f" ({run['stop_reason']})" if run["stop_reason"] else ""
    say(f"{run['status']}{reason} {run['stop_detail'] or ''}", style_of(run))
    if run["usage"]["model_calls"] or run["fallback"]:
        models = ", ".join(run["models"]) or "none"
        say(f"Models that answered: {models}. {_spending([run])}")
    if run["fallback"]:
        say(run["fallback"], "yellow")
    if agents := run["agents"]:
        teams.show_tree(agents, ledger)
    if result := run["result"]:
        show_result(result)
        if draft := result["draft_notification"]:
            show_letter("Draft", f"Subject: {draft['subject']}", draft["body"])
    for effect in run["effects"]:
        detail = effect["detail"] or ""
        say(f"{effect['type']}: {effect['status']} ({effect['approval_id']}) {detail}")
        if effect["status"] == "pending":
            where = f"{effect['approval_id']} --tenant {run['tenant_id']}{same_stack}"
            say(f"Review it: casewright approvals show {where}", "dim")


def show_story(ledger: Sequence[Json]) -> None:
    rows = table("Time (UTC)", "What happened")
    for entry in ledger:
        told = plain(summary(entry["kind"], entry["payload"]))
        if more := details(entry["kind"], entry["payload"]):
            told.append(plain(f"\n{more}", "dim"))
        rows.add_row(f"{datetime.fromisoformat(entry['at']):%m-%d %H:%M:%S.%f}"[:-3], told)
    out.print(rows)


def show_result(result: Json) -> None:
    say(f"\n{in_words(result['decision']['code'])}. {result['decision']['explanation']}")
    parts = parts_of(result)
    _show_checks(parts.checklist)
    for evidence in result["evidence"]:
        quote = f', page {evidence["page"]}: "{evidence["quote"]}"' if "quote" in evidence else ""
        say(f"  {source_of(evidence, parts)}{quote}  sha256 {evidence['sha256'][:12]}", "dim")
    if team := result.get("team"):
        teams.show_findings(team)


def _show_checks(checklist: Sequence[Line]) -> None:
    rows = table("Document", "Check", "It says", "The case needs", "Result")
    for line in checklist:
        for page in line.pages:
            where = f"{line.name}\n{page.file}" if page.file else line.name
            for at, check in enumerate(page.checks):
                cells = ("" if at else where, check.label, check.document_says, check.case_says)
                told = plain(
                    f"{in_words(check.outcome)}. {check.note or ''}", _TONES[check.outcome]
                )
                rows.add_row(*(plain(each or "") for each in cells), told)
    if rows.row_count:
        out.print(rows)


def show_letter(title: str, head: str, body: str) -> None:
    text = plain(f"{head}\n\n{body.strip()}".replace("\r\n", "\n"))
    out.print(Panel(text, title=plain(title), title_align="left", width=min(out.width, 100)))


def minute(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ")
