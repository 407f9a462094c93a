"""The demo of a pack of one's own. It approves nothing: the effects could reach real systems."""

from pathlib import Path

from casewright_cli.demos import steps
from casewright_cli.demos.sandbox import staged
from casewright_cli.views.output import print_json, say
from casewright_cli.views.runs import show_decisions


def show(pack: str, home: Path | None, as_json: bool) -> None:
    with staged(home) as stage:
        runs = steps.investigate_bundled(stage, pack)
    if as_json:
        print_json(runs)
        return
    say(f"The bundled cases of {pack}, investigated\n", "bold")
    show_decisions(runs)
    if runs:
        steps.show_next_steps(runs[-1], stage.named_home)
