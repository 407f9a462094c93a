"""A restore leaves a gap: nobody knows what was sent between the backup and the restore.

Every effect is held until a person has reconciled that gap. An effect of a run that began before
the restore is also stored as if it had passed its point of no return, so its target is asked first.
Run ids sort by time, so one id marks all those runs, even the ones that the backup does not hold.
"""

from collections.abc import Collection, Sequence
from datetime import datetime

from casewright_contracts.effects import HTTP, Action
from casewright_contracts.messages import EffectFinished, ExecuteEffect
from casewright_gateway.effects import once
from casewright_gateway.effects.mail.mailbox import Mailbox
from casewright_gateway.effects.targets import Finished, Target, Unsure
from casewright_runtime.clock import new_id, now
from casewright_runtime.database import Database, Rows, Transaction
from casewright_runtime.wire import Received

HERE = "restored"
ELSEWHERE = "restored elsewhere"
"""Into a new home, whose empty mailbox cannot say what the old one got."""
UNAPPROVED = "not approved in the backup"
"""If its target cannot be asked, the person who reconciled the gap is believed."""

DOUBTS = (UNAPPROVED, HERE, ELSEWHERE)
"""From the least to the greatest, which is also how they sort."""

DOUBT = f"""
    SELECT max(CASE WHEN run_id <= last_run AND split_part(approval_id, '-', 1) <> ALL(approved)
        THEN '{UNAPPROVED}' ELSE doubt END) AS doubt
    FROM restores WHERE run_id < runs_before
"""
"""About the command with this `run_id` and `approval_id`."""

_FORGOTTEN = """
    SELECT id FROM unnest(CAST(:ids AS text[]), CAST(:runs AS text[])) AS command (id, run_id)
    WHERE EXISTS (SELECT FROM restores WHERE 'run_' || id < runs_before AND run_id <= last_run)
"""

EDITS_MAX = 20

REPORTED = Finished("delivered", "It was sent after the backup from which the data was restored.")

_CAUSE = "The database was restored from a backup, and this may have been sent after that backup."
_UNKNOWN = Finished("unknown", f"{_CAUSE} It is not sent again. Look for it in the receiver's log.")
_CONFIRMED = Finished("delivered", "It had been delivered before the database was restored.")

# The data that a restore replaces may still know what was sent. It is missing or damaged in the
# restores that matter most, so failing to read it stops nothing.
SALVAGE = """
    CREATE TEMP TABLE salvaged (
        approval_id text, tenant_id text, run_id text, outcome text, key_hash bytea);
    DO $$ BEGIN
        INSERT INTO salvaged
        SELECT approval_id, i.tenant_id, run_id, coalesce(outcome, 'unknown'), key_hash
        FROM gateway.intents i LEFT JOIN gateway.once_keys USING (approval_id)
        WHERE outcome IN ('delivered', 'unknown') OR outcome IS NULL AND committed_to IS NOT NULL;
    EXCEPTION WHEN OTHERS THEN NULL;
    END $$;
"""
"""The SQL that goes before a restore, and before `marking`."""

_GAPS = "SELECT backup_at, restored_at, sent FROM restores WHERE held ORDER BY restored_at"

# A key belongs to an intent, and the real one is lost. This stands in for it.
_STAND_IN = """
    INSERT INTO intents (approval_id, tenant_id, run_id, action, created_at, due_at, outcome)
    VALUES (:id, :tenant, '', 'sha256:', :now, :now, 'delivered')
"""

_SETTLE = """
    UPDATE intents SET outcome = 'delivered', detail = :detail, leased = false, finished_at = :now
    WHERE approval_id = :id AND outcome IS DISTINCT FROM 'delivered'
"""


def marking(first_new_run_id: str, doubt: str, backup_at: datetime | None) -> str:
    """The SQL that a restore runs in its own transaction. No value is a user's text.

    A backup of an earlier release is marked before it is migrated, so it may lack the columns.
    """
    since = f"'{backup_at.isoformat()}'" if backup_at else "NULL"
    return f"""
        ALTER TABLE gateway.restores ADD IF NOT EXISTS held boolean NOT NULL DEFAULT false,
            ADD IF NOT EXISTS backup_at timestamptz, ADD IF NOT EXISTS last_run text,
            ADD IF NOT EXISTS approved text[], ADD IF NOT EXISTS sent text[];
        DELETE FROM salvaged s USING gateway.intents i
        WHERE i.approval_id = s.approval_id AND i.outcome = 'delivered';

        INSERT INTO gateway.restores (runs_before, doubt, held, backup_at, last_run, approved, sent)
        VALUES (
            '{first_new_run_id}', '{doubt}', true, {since},
            (SELECT max(run_id) FROM orchestrator.runs),
            ARRAY(
                SELECT split_part(approval_id, '-', 1) FROM approval.approvals a
                WHERE status = 'approved' AND EXISTS (
                    SELECT FROM orchestrator.runs WHERE run_id = a.run_id AND phase <> 'stopped')
                UNION SELECT split_part(approval_id, '-', 1) FROM salvaged),
            ARRAY(
                SELECT DISTINCT split_part(approval_id, '-', 1) FROM salvaged
                WHERE outcome = 'delivered'));
        UPDATE gateway.intents SET committed_to = '{doubt}' WHERE outcome IS NULL
            AND coalesce(committed_to, '{HERE}') IN ('{UNAPPROVED}', '{HERE}', '{Mailbox.name}');

        DELETE FROM salvaged s WHERE key_hash IS NULL OR EXISTS (
            SELECT FROM gateway.once_keys k
            WHERE (k.tenant_id, k.key_hash) = (s.tenant_id, s.key_hash));
        INSERT INTO gateway.intents (
            approval_id, tenant_id, run_id, action, created_at, due_at, outcome)
        SELECT approval_id || ' (before a restore)', tenant_id, run_id, 'sha256:', now(), now(),
            outcome
        FROM salvaged ON CONFLICT DO NOTHING;
        INSERT INTO gateway.once_keys (tenant_id, key_hash, approval_id)
        SELECT tenant_id, key_hash, approval_id || ' (before a restore)' FROM salvaged
        ON CONFLICT DO NOTHING;
        DROP TABLE salvaged;
    """


async def gaps(source: Database | Transaction) -> Rows:
    """The restores that nobody has reconciled."""
    return await source.rows(_GAPS)


async def without_forgotten(
    transaction: Transaction, batch: Sequence[Received[ExecuteEffect]]
) -> list[Received[ExecuteEffect]]:
    """Leaves out what a run commanded before a restore took it back.

    That run may not know of the command, so a cancel, a rejection or an edit would not stop it.
    If the run still wants the effect, it repeats the command.
    """
    ids, runs = [each.id for each in batch], [each.message.run_id for each in batch]
    forgotten = {row.id for row in await transaction.rows(_FORGOTTEN, ids=ids, runs=runs)}
    return [each for each in batch if each.id not in forgotten]


async def note_sent(
    transaction: Transaction, approval_id: str, run_id: str, action: Action, by: str
) -> None:
    """The run learns of it at once, so that no reviewer is asked about it again."""
    await transaction.execute(_SETTLE, id=approval_id, detail=REPORTED.detail, now=now())
    await note_done_once(transaction, action)
    answer = EffectFinished(
        tenant_id=action.tenant_id,
        run_id=run_id,
        approval_id=approval_id,
        outcome="delivered",
        detail=REPORTED.detail,
        reconciled_by=by,
    )
    transaction.send(answer, None)


async def note_done_once(transaction: Transaction, action: Action) -> None:
    """Takes the action's `once` key, so that no later run repeats it."""
    if action.once is not None:
        stand_in = f"{new_id()} (before a restore)"
        await transaction.execute(_STAND_IN, id=stand_in, tenant=action.tenant_id, now=now())
        await once.take(transaction, stand_in, action)


async def note_key_used(transaction: Transaction, tenant_id: str, kind: str, key: str) -> None:
    """Takes the `once` key of an effect of which only the type is known."""
    # An order's key holds however its id is spelt, unless it was taken as spelt before.
    for arguments in ({"order_id": key}, {}):
        action = Action(
            type=kind,
            channel=HTTP,
            arguments=arguments,
            once=key,
            tenant_id=tenant_id,
            case_id="",
            evidence=(),
            basis=(),
        )
        await note_done_once(transaction, action)


async def release(transaction: Transaction, sent: Collection[str]) -> None:
    """Ends the hold. `sent` has approval ids: each covers all its edited versions."""
    await transaction.execute(
        "UPDATE restores SET held = false, sent = sent || CAST(:sent AS text[]) WHERE held",
        sent=[first_version(each) for each in sent],
    )


def first_version(approval_id: str) -> str:
    """An edit gives an approval a new id."""
    return approval_id.partition("-")[0]


async def recall(approval_id: str, doubt: str, target: Target | None) -> Finished | Unsure | None:
    """None if nothing speaks against sending it: the target is asked for every version."""
    unaskable = None if doubt == UNAPPROVED else _UNKNOWN
    if target is None:
        return unaskable
    first = first_version(approval_id)
    versions = [first, *(f"{first}-{edit:02}" for edit in range(1, EDITS_MAX + 1))]
    for key in dict.fromkeys([approval_id, *versions]):
        match await target.recall(key):
            case "happened" if key == approval_id:
                return _CONFIRMED
            case "happened":
                return Finished(
                    "unknown",
                    f"Another version of this, {key}, was delivered before the database was "
                    "restored. This one is not sent.",
                )
            case "cannot_say":
                return unaskable
            case "ask_later":
                return Unsure(f"{_CAUSE} Asking the receiver for the outcome failed.")
    return _UNKNOWN if doubt == ELSEWHERE and isinstance(target, Mailbox) else None
