"""What the senders wrote, for the cases that are messages, such as tickets."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from casewright.client import Client
from casewright.errors import CasewrightError
from casewright_contracts.panels import CaseText
from casewright_contracts.values import Json

_AT_ONCE = 4


def fetch(client: Client, runs: Sequence[Json]) -> dict[str, CaseText]:
    """By case. A result with a checklist is about documents, so its case is not asked for."""

    def text_of(case_id: str) -> CaseText | None:
        try:
            return client.get_case(case_id).text
        except CasewrightError:
            return CaseText(text="(The text could not be fetched.)")

    ids = [run["case_id"] for run in runs if run["result"] and "checklist" not in run["result"]]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        texts = zip(ids, pool.map(text_of, ids), strict=True)
        return {case_id: text for case_id, text in texts if text}
