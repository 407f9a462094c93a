"""The report's pictures of pages, with what was read marked on them."""

import io
from base64 import b64encode
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from casewright.client import Client
from casewright.errors import CasewrightError
from casewright_contracts.comparisons import CheckedPage
from casewright_contracts.result_parts import parts_of
from casewright_contracts.values import Json

PICTURES_MAX = 100
_AT_ONCE = 2
_PIXELS_MAX = 1100


class Picture(NamedTuple):
    sha256: str | None
    page: int | None
    marks: tuple[str, ...]

    @classmethod
    def of(cls, page: CheckedPage) -> "Picture":
        return cls(page.sha256, page.page, page.marks)


class Pictures(NamedTuple):
    drawn: dict[Picture, str]
    """As `data:` addresses."""
    left_out: int = 0


def fetch(client: Client, runs: Sequence[Json]) -> Pictures:
    """Pages with a failed check come first. A report gets passed on, so none is restricted."""
    pages = sorted(_open_pages(runs), key=lambda each: not each[1].failed)
    wanted = list({Picture.of(page): case_id for case_id, page in pages}.items())
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        drawn = pool.map(lambda each: (each[0], _draw(client, *each)), wanted[:PICTURES_MAX])
        return Pictures({k: v for k, v in drawn if v}, len(wanted[PICTURES_MAX:]))


def _open_pages(runs: Sequence[Json]) -> Iterator[tuple[str, CheckedPage]]:
    for run in runs:
        result = run["result"] or {}
        cited = {e["sha256"] for e in result.get("evidence", ()) if not e.get("restricted")}
        for item in parts_of(result).checklist:
            for page in item.pages:
                if page.marks and page.sha256 in cited:
                    yield run["case_id"], page


def _draw(client: Client, picture: Picture, case_id: str) -> str | None:
    from PIL import Image

    path, whole, small = f"{picture.sha256}/pages/{picture.page}", io.BytesIO(), io.BytesIO()
    try:
        query = {"case_id": case_id, "mark": picture.marks}
        client.download("gateway", f"/v1/case-files/{path}", whole, **query)
    except CasewrightError:
        return None  # A text or a Word file has no pages to draw. Its quotations stand alone.
    image = Image.open(whole, formats=["JPEG"])
    image.thumbnail((_PIXELS_MAX, _PIXELS_MAX))
    image.save(small, "JPEG", quality=60, optimize=True)
    return f"data:image/jpeg;base64,{b64encode(small.getvalue()).decode()}"
