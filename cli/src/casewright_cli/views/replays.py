"""What a replay has found."""

from collections import Counter
from collections.abc import Sequence

from casewright_cli.views.output import say
from casewright_contracts.values import Json

_STYLES = {"same": "green", "different": "red", "changed": "red", "unknown": "yellow"}


def show_rederived(runs: Sequence[Json]) -> None:
    for run in runs:
        derived = f"{run['derived']:,} of {run['entries']:,} entries derived as recorded"
        _head(run, f", {derived}" if run["entries"] else "")
        for each in run["differences"]:
            say(f"  {each['path']}")
            if each["recorded"] is not None:
                say(f"    recorded: {each['recorded']}")
                say(f"    replayed: {each['replayed']}")


def show_what_if(runs: Sequence[Json]) -> None:
    for run in sorted(runs, key=lambda r: (r["verdict"], r["tenant_id"], r["case_id"])):
        _head(run)
        before, after = run["before"], run["after"]
        if before:
            say(f"  was:      {_in_words(before)}")
        if after and run["verdict"] == "changed":
            say(f"  would be: {_in_words(after)}")
        elif after and run["verdict"] == "unknown":
            held = "the same" if after == before else _in_words(after)
            say(f"  if the recorded answers held: {held}")


def summary(runs: Sequence[Json], *, is_what_if: bool) -> str:
    count = Counter(run["verdict"] for run in runs)
    others = (
        f"{count['changed']:,} would change" if is_what_if else f"{count['different']:,} differ"
    )
    line = (
        f"Runs replayed: {len(runs):,}. {others}, {count['same']:,} the same, "
        f"{count['unknown']:,} cannot be told."
    )
    if (tenants := len({run["tenant_id"] for run in runs})) > 1:
        line += f" They belong to {tenants} tenants: name one with --tenant."
    return line


def _head(run: Json, more: str = "") -> None:
    verdict = "cannot tell" if run["verdict"] == "unknown" else run["verdict"]
    place = f"{run['case_id']} ({run['run_id']}, {run['tenant_id']})"
    say(f"{place}: {verdict}{more}", _STYLES[run["verdict"]])
    if run["reason"]:
        say(f"  {run['reason']}")


def _in_words(outcome: Json) -> str:
    if not outcome["decision"]:
        return f"{outcome['status']} ({outcome['stop_reason'] or 'at work'})"
    # The lists are the fields that packs have declared.
    more = ", ".join(each for value in outcome.values() if type(value) is list for each in value)
    words = f"{outcome['decision']}: {more}" if more else outcome["decision"]
    return f"{words} ({outcome['status']}, {outcome['action']})"
