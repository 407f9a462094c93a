"""Whom a desk's mail comes from, and its logo."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from casewright_contracts.values import Frozen, Sha256

LogoType = Literal["image/png", "image/jpeg"]


class Address(Frozen):
    name: str = Field(default="", max_length=200, pattern=r"^[^\x00-\x1f\x7f\x85\u2028\u2029]*$")
    address: str = Field(max_length=254, pattern=r'^[^\s@,;:<>()"\\\x00-\x1f]+@[^\s@,;<>()"\\]+$')

    def __str__(self) -> str:
        return f"{self.name} <{self.address}>" if self.name else self.address


class Logo(Frozen):
    sha256: Sha256
    media_type: LogoType
    width: int = Field(description="As it is shown.")
    height: int

    @property
    def content_id(self) -> str:
        return f"{self.sha256[:32]}@logo"


class Letterhead(Frozen):
    name: str | None = Field(default=None, description="The one by which customers know the desk.")
    sender: Address | None = None
    reply_to: Address | None = None
    logo: Logo | None = None


@dataclass(frozen=True)
class Stationery:
    """A letterhead as an importer has read it, with the bytes of its logo."""

    letterhead: Letterhead
    logo: bytes = b""
