"""`demo`: the whole path, from a pack's bundled cases to an approved effect."""

from typing import Annotated

import typer

from casewright_cli import packs
from casewright_cli.commands.options import AsJson, HomeDir
from casewright_cli.demos import any_pack, claims, support
from casewright_cli.failure import BadUsage

_STORIES = {claims.PACK: claims.show, support.PACK: support.show}


def demo(
    pack: Annotated[
        str, typer.Option(help="claims, support, or a pack of your own with a `demo` folder.")
    ] = claims.PACK,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Investigate the bundled cases, approve what one of them needs, and show it delivered."""
    try:
        folder = packs.demo_folder(pack)
    except KeyError:
        installed = ", ".join(sorted(packs.tools()))
        raise BadUsage(f"No pack '{pack}' is installed. Name one of: {installed}.") from None
    if not folder.is_dir():
        raise BadUsage(f"The pack '{pack}' has no demo. Put a desk folder at {folder}")
    if story := _STORIES.get(pack):
        story(home, as_json)
    else:
        any_pack.show(pack, home, as_json)
