"""The settings of incoming mail, and the file that gives each tenant its mailbox."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr, ValidationInfo, field_validator

from casewright_contracts.errors import BadInput
from casewright_contracts.values import Frozen, TenantId
from casewright_gateway.effects.mail.oauth import AccessTokens, checked_token_url
from casewright_gateway.effects.mail.settings import MailSettings
from casewright_gateway.mail_in.imap import ImapAccount
from casewright_gateway.outbound.credentials import Credentials
from casewright_gateway.yaml_models import Source
from casewright_intake.yaml_files import load_yaml
from casewright_runtime.failures import SetupError
from casewright_runtime.roles import DEMO_TENANT
from casewright_runtime.settings import CaFile, tls_context

Filled = Annotated[str, AfterValidator(lambda text: Credentials(os.environ).filled(text))]


class _OAuth(Frozen, extra="forbid"):
    url: Annotated[Filled, AfterValidator(checked_token_url)]
    client_id: Filled
    client_secret: Filled | None = None
    scope: Filled | None = None
    refresh_token: Filled | None = None


class _Mailbox(Frozen, extra="forbid"):
    """A tenant's entry under `mailboxes`, in the file that `CASEWRIGHT_MAILBOXES_FILE` names.

    `${NAME}` takes a value from the environment.
    """

    url: Filled
    """Such as `imaps://claims%40acme.example@imap.acme.example/INBOX`."""
    password: Filled | None = None
    """Such as `${ACME_PASSWORD}`. Here it need not be URL-encoded."""
    oauth: _OAuth | None = None
    """In place of a password: the token endpoint's `url`, with `client_id`, `client_secret` and
    `scope`. Add `refresh_token` to act as a user.
    """
    ca_file: CaFile | None = None
    """The server's private CA, as PEM."""

    @field_validator("url")
    @classmethod
    def _names_a_folder(cls, url: str) -> str:
        ImapAccount.parse("", url)
        return url


class _Mailboxes(Frozen, extra="forbid"):
    mailboxes: dict[TenantId, _Mailbox]


class MailInSettings(MailSettings):
    imap_url: SecretStr | None = Field(
        default=None,
        description="The mailbox: `imaps://USER:PASSWORD@HOST/FOLDER`, or `imap://…` (STARTTLS, "
        "and no TLS on loopback). With no password, it logs in as `CASEWRIGHT_SMTP_OAUTH_*` say.",
    )
    imap_ca_file: CaFile | None = Field(
        default=None, description="That server's CA, as PEM. Without it, the system's are trusted."
    )
    imap_seconds: float = Field(
        default=5, gt=0, le=3600, description="How often each mailbox is looked into."
    )
    inbox: Path | None = Field(
        default=None, description="A folder whose files are taken as mail. In a home, `inbox`."
    )
    mail_tenant: TenantId = Field(
        default=DEMO_TENANT, description="Whose `CASEWRIGHT_IMAP_URL` and the inbox folder are."
    )
    mailboxes_file: Path | None = Field(
        default=None, description="A YAML file that gives each tenant a mailbox of its own."
    )

    def accounts(self) -> list[ImapAccount]:
        """Raises `SetupError`."""
        accounts = _listed(self.mailboxes_file.expanduser()) if self.mailboxes_file else []
        if self.imap_url:
            account = ImapAccount.parse(self.mail_tenant, self.imap_url.get_secret_value())
            tls = tls_context(self.imap_ca_file) if self.imap_ca_file else None
            tokens = None if account.password else self._tokens()
            accounts.append(replace(account, tokens=tokens, tls=tls, shared=True))
        return accounts

    @field_validator("imap_url")
    @classmethod
    def _names_a_mailbox(cls, url: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        account = ImapAccount.parse("", url.get_secret_value()) if url else None
        if account and not (account.password or info.data.get("smtp_oauth_url")):
            raise ValueError("give it a password, or set CASEWRIGHT_SMTP_OAUTH_URL for OAuth 2")
        return url


def _listed(path: Path) -> list[ImapAccount]:
    try:
        source = Source(str(path), document := load_yaml(str(path), path.read_bytes()))
        entries = source.parse(_Mailboxes, document or {}).mailboxes
        return [_account(source, tenant_id, entry) for tenant_id, entry in entries.items()]
    except OSError as error:
        fault = f"cannot read {path}: {error.strerror}."
        raise SetupError(f"CASEWRIGHT_MAILBOXES_FILE: {fault}") from None
    except BadInput as bad:
        raise SetupError(f"CASEWRIGHT_MAILBOXES_FILE cannot be used:\n{bad}") from None


def _account(source: Source, tenant_id: str, entry: _Mailbox) -> ImapAccount:
    account = ImapAccount.parse(tenant_id, entry.url)
    password = entry.password or account.password
    if bool(password) == bool(entry.oauth):
        raise BadInput(
            source.problem(["mailboxes", tenant_id], "give either a password or `oauth`.")
        )
    tokens = None
    if entry.oauth:
        form = entry.oauth.model_dump(exclude={"url"}, exclude_none=True)
        tokens = AccessTokens(entry.oauth.url, form, "the mailbox's `oauth`")
    tls = tls_context(entry.ca_file) if entry.ca_file else None
    return replace(account, password=password, tokens=tokens, tls=tls)
