"""The settings of outgoing mail. A validator sees only the fields above its own."""

from dataclasses import replace
from pathlib import Path

from pydantic import Field, SecretStr, ValidationInfo, field_validator

from casewright_gateway.effects.mail.mime import Sender
from casewright_gateway.effects.mail.oauth import AccessTokens, checked_token_url
from casewright_gateway.effects.mail.senders import Senders, parse_senders
from casewright_gateway.effects.mail.smtp import SmtpServer
from casewright_runtime.settings import CaFile, Settings, tls_context

_MAILBOX_SENDER = "casewright@localhost"


class MailSettings(Settings):
    smtp_oauth_client_id: str | None = Field(default=None, description="For OAuth 2.")
    smtp_oauth_client_secret: SecretStr | None = Field(default=None, description="For OAuth 2.")
    smtp_oauth_scope: str | None = Field(
        default=None, description="For Microsoft 365, `https://outlook.office365.com/.default`."
    )
    smtp_oauth_refresh_token: SecretStr | None = Field(
        default=None, description="To act as a user. Without it, the client acts as itself."
    )
    smtp_oauth_url: str | None = Field(
        default=None,
        description="The token endpoint. With it, the user of `CASEWRIGHT_SMTP_URL` logs in by "
        "OAuth 2 (XOAUTH2).",
    )
    smtp_url: SecretStr | None = Field(
        default=None,
        description="`smtp://USER:PASSWORD@HOST:PORT` (STARTTLS) or `smtps://…` (TLS), with the "
        "credentials optional and URL-encoded. Without it, mail goes to the mailbox folder.",
    )
    smtp_ca_file: CaFile | None = Field(
        default=None,
        description="The mail server's CA, as PEM. Without it, the system's are trusted.",
    )
    smtp_ehlo_name: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z0-9.:\[\]-]+$",
        description="The name with which the mail server is greeted. By default, this machine's.",
    )
    smtp_timeout_seconds: float = Field(
        default=60, gt=0, description="How long the mail server may take over each reply."
    )
    mailbox: Path = Field(
        default=Path("mailbox"),
        description="The folder for mail when there is no SMTP server. Replicas must share it.",
    )
    mail_from: str | None = Field(
        default=None,
        description="The sender of mail: `desk@example.org` or `The Desk <desk@example.org>`. "
        "Required with an SMTP server. Every tenant may use this address.",
    )
    mail_senders: str = Field(
        default="",
        description="The [other senders](mail.md#a-sender-for-each-tenant) that each tenant may "
        "use: `acme=claims@acme.example, beta=@beta.example`.",
    )

    @property
    def sender(self) -> Sender:
        return Sender.parse(self.mail_from or _MAILBOX_SENDER)

    @property
    def senders(self) -> Senders:
        default = self.sender if self.mail_from else None
        return Senders(default, parse_senders(self.mail_senders), is_enforced=bool(self.smtp_url))

    def smtp_server(self) -> SmtpServer | None:
        if not self.smtp_url:
            return None
        url = self.smtp_url.get_secret_value()
        server = SmtpServer.parse(url, with_oauth=bool(self.smtp_oauth_url))
        tls = tls_context(self.smtp_ca_file) if self.smtp_ca_file else None
        return replace(server, tokens=self._tokens(), tls=tls, ehlo_name=self.smtp_ehlo_name)

    def _tokens(self) -> AccessTokens | None:
        if not self.smtp_oauth_url:
            return None
        secret, refresh = self.smtp_oauth_client_secret, self.smtp_oauth_refresh_token
        form = {
            "client_id": self.smtp_oauth_client_id,
            "client_secret": secret.get_secret_value() if secret else None,
            "scope": self.smtp_oauth_scope,
            "refresh_token": refresh.get_secret_value() if refresh else None,
        }
        given = {name: value for name, value in form.items() if value}
        return AccessTokens(self.smtp_oauth_url, given, "CASEWRIGHT_SMTP_OAUTH_*")

    @field_validator("smtp_oauth_url")
    @classmethod
    def _goes_with_a_client(cls, url: str | None, info: ValidationInfo) -> str | None:
        given = {name.removeprefix("smtp_oauth_") for name, value in info.data.items() if value}
        proofs = given & {"client_secret", "refresh_token"}
        if url is None:
            if proofs or given & {"client_id", "scope"}:
                raise ValueError("set it too, or unset the other CASEWRIGHT_SMTP_OAUTH_* settings")
            return None
        checked_token_url(url)
        if not ("client_id" in given and proofs):
            raise ValueError(
                "set CASEWRIGHT_SMTP_OAUTH_CLIENT_ID and CASEWRIGHT_SMTP_OAUTH_CLIENT_SECRET too"
            )
        return url

    @field_validator("smtp_url")
    @classmethod
    def _names_a_server(cls, url: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        with_oauth = bool(info.data.get("smtp_oauth_url"))
        server = SmtpServer.parse(url.get_secret_value(), with_oauth=with_oauth) if url else None
        if with_oauth and not (server and server.username and not server.password):
            raise ValueError("for OAuth, write it as smtp://USER@HOST:PORT, with no password")
        return url

    @field_validator("mail_senders")
    @classmethod
    def _names_tenants(cls, senders: str) -> str:
        parse_senders(senders)
        return senders

    @field_validator("mail_from")
    @classmethod
    def _names_a_sender(cls, sender: str | None, info: ValidationInfo) -> str | None:
        if sender:
            Sender.parse(sender)
        elif info.data.get("smtp_url"):
            raise ValueError(
                "mail through CASEWRIGHT_SMTP_URL needs a sender whom readers can answer. Set it, "
                "as desk@example.org or The Desk <desk@example.org>"
            )
        return sender
