"""What was taken away after a backup, which its restore must not give back.

Only the data that is replaced knows of it. That may be missing or damaged, which stops no restore.
"""

import getpass
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from casewright_cli.stack.admin import ask
from casewright_contracts.revocations import Revocation
from casewright_orchestrator.admin import controls
from casewright_runtime.database import Rows
from casewright_runtime.failures import Outage
from casewright_runtime.signing import KeyRing

SAVE_ACCESS = """
    CREATE TEMP TABLE revoked_keys (sha256 text, revoked_at timestamptz);
    CREATE TEMP TABLE accounts (
        tenant_id text, login text, roles text[], clearance text[], money_limit numeric,
        password_hash text, disabled boolean);
    DO $$ BEGIN
        INSERT INTO revoked_keys
        SELECT sha256, revoked_at FROM access.api_keys WHERE revoked_at IS NOT NULL;
    EXCEPTION WHEN OTHERS THEN NULL;
    END $$;
    DO $$ BEGIN
        INSERT INTO accounts
        SELECT tenant_id, login, roles, clearance, money_limit, password_hash, disabled
        FROM approval.reviewers;
    EXCEPTION WHEN OTHERS THEN NULL;
    END $$;
"""
"""The SQL that goes before a restore."""

# Of two passwords, either may be the one that got out, so neither stays.
NARROW_ACCESS = """
    UPDATE access.api_keys k SET revoked_at = r.revoked_at FROM revoked_keys r
    WHERE r.sha256 = k.sha256 AND k.revoked_at IS NULL;
    UPDATE approval.reviewers r SET
        disabled = r.disabled OR a.disabled,
        roles = ARRAY(SELECT role FROM unnest(r.roles) role WHERE role = ANY(a.roles)),
        clearance = ARRAY(SELECT c FROM unnest(r.clearance) c WHERE c = ANY(a.clearance)),
        money_limit = least(r.money_limit, a.money_limit),
        password_hash = CASE WHEN r.password_hash = a.password_hash THEN r.password_hash END
    FROM accounts a WHERE (a.tenant_id, a.login) = (r.tenant_id, r.login);
    DELETE FROM approval.sessions;
    DELETE FROM approval.sign_in_links;
"""
"""The SQL that follows it, in the same transaction."""

_ERASED = "SELECT tenant_id, case_id FROM erasures WHERE at > :since ORDER BY 1, 2"


@dataclass(frozen=True)
class Withdrawals:
    stops: list[Revocation]
    erased: list[tuple[str, str]]
    """Tenants and their cases."""


def read(url: str, since: datetime) -> Withdrawals:
    stops: list[Revocation] = []
    erased: Rows = []
    with suppress(Outage):
        stops = ask(url, "orchestrator", controls.in_force)
    with suppress(Outage):
        erased = ask(url, "gateway", lambda database: database.rows(_ERASED, since=since))
    return Withdrawals(stops, [(row.tenant_id, row.case_id) for row in erased])


def repeat(url: str, before: Withdrawals, ledger_key: KeyRing | None) -> Withdrawals:
    """Returns what is left for a person: an erasure needs the services, and a stop the key."""
    in_force = ask(url, "orchestrator", controls.in_force)
    stops = [each for each in before.stops if each not in in_force]
    if ledger_key is None:
        return Withdrawals(stops, before.erased)
    by, why = getpass.getuser(), "It was in force before a restore."
    for what in stops:
        change = partial(controls.change, key=ledger_key, what=what, lift=False, by=by, reason=why)
        ask(url, "orchestrator", change)
    return Withdrawals([], before.erased)
