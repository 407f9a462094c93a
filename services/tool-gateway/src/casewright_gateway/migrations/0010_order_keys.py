"""A once-only key that is an order's id holds for every spelling of that id."""

import hashlib
import json
import re
import unicodedata

from alembic import op
from sqlalchemy import text

revision = "0010"
down_revision = "0009"

# Of two that were paid under two spellings, one that was delivered keeps the key.
_KEYS = """
    SELECT once_keys.tenant_id, key_hash, approval_id, action
    FROM once_keys JOIN intents USING (approval_id)
    ORDER BY outcome IS DISTINCT FROM 'delivered', outcome IS NULL, created_at
"""
_ORDERS = "SELECT id FROM records WHERE kind = 'order' AND tenant_id = :tenant"
_MOVE = "UPDATE once_keys SET key_hash = :hash WHERE approval_id = :id"


def upgrade() -> None:
    database = op.get_bind()
    orders: dict[str, dict[bytes, tuple[str, str]]] = {}
    moved = set()
    for tenant, old, approval_id, sealed in database.execute(text(_KEYS)).all():
        if sealed.startswith("{"):
            action = json.loads(sealed)
            is_order = action["once"] == action["arguments"].get("order_id")
            found = (action["type"], action["once"]) if is_order else None
        else:
            # Retention or an erasure has removed the action. The order's record is still there.
            if tenant not in orders:
                orders[tenant] = {
                    _hash(kind, order_id): (kind, order_id)
                    for (order_id,) in database.execute(text(_ORDERS), {"tenant": tenant})
                    for kind in ("issue_refund", "change_order")
                }
            found = orders[tenant].get(bytes(old))
        if found:
            new = _hash(found[0], "order", _canonical_id(found[1]))
            if (tenant, new) not in moved:
                moved.add((tenant, new))
                database.execute(text(_MOVE), {"hash": new, "id": approval_id})


def _hash(*parts: str) -> bytes:
    return hashlib.sha256(
        json.dumps(parts, separators=(",", ":"), ensure_ascii=False).encode()
    ).digest()


def _canonical_id(order_id: str) -> str:
    plain = unicodedata.normalize("NFKC", re.sub(r"^(\d+)\.0+$", r"\1", order_id)).casefold()
    return re.sub(r"(?<!\d)0+(?=\d)", "", "".join(filter(str.isalnum, plain)))
