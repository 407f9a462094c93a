"""`demo`: the whole path, from a pack's bundled cases to an approved effect."""

from typing import Annotated

import typer

from casewright_cli import packs
from casewright_cli.commands.options import AsJson, HomeDir
from casewright_cli.demos import any_pack, claims, support

_STORIES = {claims.PACK: claims.show, support.PACK: support.show}


def demo(
    pack: Annotated[
        str, typer.Option(help="claims, support, or a pack of your own with a `demo` folder.")
    ] = claims.PACK,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Investigate the bundled cases, approve what one of them needs, and show it delivered.

    For claims, a reply then completes the case, except with --json. For support, it sends a reply
    and makes a refund at the example shop.
    """
    packs.demo_folder(pack)  # Refuses a pack that has none, before anything is started.
    if story := _STORIES.get(pack):
        story(home, as_json)
    else:
        any_pack.show(pack, home, as_json)
