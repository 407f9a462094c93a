"""The demo of a pack of one's own. It approves nothing: the effects could reach real systems."""

from pathlib import Path

from casewright_cli.demos import steps
from casewright_cli.stack import reach
from casewright_cli.stack.home import Home
from casewright_cli.views.output import print_json, say
from casewright_cli.views.runs import show_decisions


def show(pack: str, home: Path | None, as_json: bool) -> None:
    place = Home(home)
    with reach.home_stack(place, "to_work") as stack, reach.client_of(place, stack, None) as client:
        runs = steps.investigate_bundled(place, client, pack)
    if as_json:
        print_json(runs)
        return
    say(f"The bundled cases of {pack}, investigated\n", "bold")
    show_decisions(runs)
    if runs:
        steps.show_next_steps(runs[-1], home)
