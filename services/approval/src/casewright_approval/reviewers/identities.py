"""Matches a person at the OpenID provider with their accounts.

An address can pass to someone else, so it counts only the first time. From then on the account
belongs to the issuer and subject that showed it.
"""

from dataclasses import dataclass

from casewright_approval.reviewers import history, sessions
from casewright_approval.reviewers.accounts import COLUMNS, Account
from casewright_runtime.database import Database, Transaction

_PIN = f"""
    UPDATE reviewers SET oidc_issuer = :issuer, oidc_subject = :subject
    WHERE login = :email AND oidc_subject IS NULL AND NOT disabled RETURNING {COLUMNS}
"""
_PINNED = f"""
    SELECT {COLUMNS} FROM reviewers
    WHERE oidc_issuer = :issuer AND oidc_subject = :subject AND NOT disabled
    ORDER BY tenant_id, login
"""
_FORGET = """
    UPDATE reviewers SET oidc_issuer = NULL, oidc_subject = NULL
    WHERE tenant_id = :tenant AND login = :login AND oidc_subject IS NOT NULL RETURNING 1
"""


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    verified_email: str | None


async def accounts_of(database: Database, person: Identity) -> list[Account]:
    who = {"issuer": person.issuer, "subject": person.subject}
    email = person.verified_email or ""
    async with database.transaction() as transaction:
        # Folding case beyond ASCII would make one address of two, such as with `ß` and `ss`.
        if "@" in email and (email.isascii() or email == email.casefold()):
            for row in await transaction.rows(_PIN, email=email.casefold(), **who):
                account = Account(**row._asdict())
                change = f"pinned to the subject {person.subject} of {person.issuer}"
                await history.note(transaction, account, account.caller.key_id, change)
        return [Account(**row._asdict()) for row in await transaction.rows(_PINNED, **who)]


async def forget(transaction: Transaction, account: Account, by: str) -> None:
    if await transaction.rows(_FORGET, tenant=account.tenant_id, login=account.login):
        await sessions.end_all(transaction, account)
        await history.note(transaction, account, by, "unpinned from the provider's subject")
