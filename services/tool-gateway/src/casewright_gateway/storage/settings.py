"""Where the bucket is. Nothing is taken from `AWS_*` variables, `~/.aws` or the machine."""

import re
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, FilePath, SecretStr, ValidationInfo, field_validator

from casewright_runtime.settings import Settings

_LABEL = r"[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
_ORIGIN = re.compile(rf"https?://({_LABEL}(\.{_LABEL})*\.?|\[[0-9A-Fa-f:]+\])(:[0-9]{{1,5}})?/?")


class BucketSettings(Settings):
    s3_url: str | None = Field(
        default=None,
        description="An S3-compatible server for new [files](deployment.md#where-files-are-kept), "
        "without the bucket: `https://HOST[:PORT]`. Without it, they are kept in PostgreSQL, as "
        "their text always is. While it is down, tools get the retryable error "
        "`files_unavailable`, and cases with unread files wait.",
    )
    s3_bucket: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z0-9._-]{3,255}$",
        description="A bucket that exists. Required with the URL. To change it, copy the objects "
        "under their names, which are `PREFIX/TENANT/SHA256-ID`. Each read is checked against that "
        "hash.",
    )
    s3_access_key_id: str | None = Field(
        default=None,
        pattern=r"^[!-~]+$",
        description="Required with the URL. It needs `s3:PutObject`, `s3:GetObject`, "
        "`s3:DeleteObject` and `s3:ListBucket`. Instance roles, `~/.aws`, `AWS_*` and "
        "`HTTPS_PROXY` are not used.",
    )
    s3_secret_access_key: SecretStr | None = Field(
        default=None, description="Required with the URL."
    )
    s3_region: str = Field(
        default="us-east-1",
        pattern=f"^{_LABEL}$",
        description="The region that requests are signed for. It chooses no host.",
    )
    s3_prefix: str = Field(
        default="casewright",
        pattern=r"^[A-Za-z0-9_-]+(/[A-Za-z0-9_-]+)*/?$",
        max_length=200,
        description="The folder in the bucket for new files.",
    )
    s3_addressing: Literal["path", "virtual"] = Field(
        default="path", description="`path` asks `HOST/BUCKET`, and `virtual` asks `BUCKET.HOST`."
    )
    s3_ca_file: FilePath | None = Field(
        default=None, description="PEM certificates to trust for it, in place of the public ones."
    )
    s3_timeout_seconds: float = Field(
        default=20, gt=0, description="How long the server may be silent during a request."
    )

    @field_validator("s3_url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        if url is not None and not (_ORIGIN.fullmatch(url) and urlsplit(url).port != 0):
            raise ValueError("write it as https://HOST or http://HOST:PORT, with no bucket or key")
        return url

    @field_validator("s3_bucket", "s3_access_key_id", "s3_secret_access_key")
    @classmethod
    def _goes_with_the_url(cls, value: object, info: ValidationInfo) -> object:
        if "s3_url" not in info.data:
            return value  # The URL's own fault is reported.
        if info.data["s3_url"] and not value:
            raise ValueError("set it, since CASEWRIGHT_S3_URL is set")
        if value and not info.data["s3_url"] and info.field_name == "s3_bucket":
            raise ValueError("set CASEWRIGHT_S3_URL too, since there is no default server")
        return value
