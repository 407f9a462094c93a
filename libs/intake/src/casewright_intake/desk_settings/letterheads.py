"""Reading a desk's name, sender and reply address from its settings."""

import re

from casewright_contracts.letterheads import Address, Letterhead, Stationery
from casewright_intake.desk_settings.logos import LogoFile
from casewright_intake.faults import Faults
from casewright_intake.yaml_files import Yaml, YamlMap

KEYS = ("name", "sender", "reply_to")
NAME_LENGTH_MAX = 100

_ADDRESS = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~.-]{1,64}@[\w-]+(?:\.[\w-]+)+"
_WRITTEN = re.compile(rf"(?P<bare>{_ADDRESS})|(?P<name>[^<>]*)<(?P<address>{_ADDRESS})>")
_A_NAME = f"one line of up to {NAME_LENGTH_MAX} characters, with no address in it"


def read_stationery(file: str, document: Yaml, logo: LogoFile | None) -> Stationery:
    given, faults = document if isinstance(document, YamlMap) else YamlMap(), Faults(file)
    name = _name(given.get("name") or "")
    if name is None:
        faults.add(given.lines.get("name"), f"`name` takes {_A_NAME}.")
    addresses = {key: _address(given[key]) for key in KEYS[1:] if given.get(key)}
    for key in (key for key, address in addresses.items() if address is None):
        message = (
            f"`{key}` takes one address, like desk@example.org or The Desk <desk@example.org>."
            f" A name is {_A_NAME}."
        )
        faults.add(given.lines.get(key), message)
    faults.raise_any()
    letterhead = Letterhead(name=name or None, logo=logo.logo if logo else None, **addresses)
    return Stationery(letterhead, logo.content if logo else b"")


def _name(value: Yaml) -> str | None:
    """Mail programs show the name in the address's place, so it must not pass for one."""
    if not isinstance(value, str) or "\n" in value.strip():
        return None
    name = " ".join(value.split())
    is_fit = len(name) <= NAME_LENGTH_MAX and name.isprintable()
    return name if is_fit and not re.search(r"\S[@＠]\S", name) else None


def _address(value: Yaml) -> Address | None:
    found = (
        _WRITTEN.fullmatch(value.strip()) if isinstance(value, str) and len(value) < 254 else None
    )
    name = _name((found["name"] or "").strip().strip('"')) if found else None
    if found is None or name is None:
        return None
    address = found["bare"] or found["address"]
    try:
        address.rpartition("@")[2].encode("idna")
    except UnicodeError:
        return None
    return Address(name=name, address=address)
