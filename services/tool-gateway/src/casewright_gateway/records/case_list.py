"""A tenant's cases, in the order of their ids."""

from base64 import urlsafe_b64decode, urlsafe_b64encode

from casewright_contracts.case_files import CaseLine
from casewright_contracts.tools import CASE
from casewright_contracts.values import clean_text
from casewright_runtime.database import Database
from casewright_runtime.http.pages import Page, page_of
from casewright_runtime.http.problems import HttpProblem

_LIST = f"""
    SELECT id AS case_id, pack, version, changed_at FROM records
    WHERE tenant_id = :tenant AND kind = '{CASE}' AND id > :after AND body IS NOT NULL
"""

# The names of fields must not match. Only a body that holds the words at all is parsed.
_MATCHES = """
    AND (strpos(lower(id COLLATE "default"), lower(:q)) > 0
        OR strpos(lower(body), lower(:q)) > 0 AND EXISTS (
            SELECT FROM json_each_text(CAST(body AS json))
            WHERE strpos(lower(value), lower(:q)) > 0))
"""


async def list_cases(
    database: Database, tenant_id: str, words: str, cursor: str | None, limit: int
) -> Page[CaseLine]:
    words = clean_text(words).strip()
    rows = await database.rows(
        f"{_LIST} {_MATCHES if words else ''} ORDER BY id LIMIT :limit",
        tenant=tenant_id,
        after=_case_id(cursor or ""),
        q=words,
        limit=limit + 1,
    )
    return page_of([CaseLine.model_validate(row._asdict()) for row in rows], limit, _cursor)


def _cursor(line: CaseLine) -> str:
    return urlsafe_b64encode(line.case_id.encode()).decode().rstrip("=")


def _case_id(cursor: str) -> str:
    try:
        return clean_text(urlsafe_b64decode(cursor + "==").decode())
    except ValueError:
        detail = "cursor: give the `next` of the page before, or leave it out."
        raise HttpProblem(422, "invalid_request", detail) from None
