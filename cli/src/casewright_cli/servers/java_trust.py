"""Lets a fetched Java trust the authorities that this machine trusts.

It ships with a list of its own, and so would reject a company's proxy that pip accepts.
"""

import hashlib
import struct
from pathlib import Path

JKS_MAGIC = 0xFEEDFEED
JKS_VERSION = 2
TRUSTED_CERTIFICATE = 2
# Java's customary one. The store holds only public certificates.
PASSWORD = "changeit"


def write_trust_store(path: Path) -> bool:
    """Writes Python's default authorities as a JKS file. False if Python lists none."""
    import ssl

    certificates = ssl.create_default_context().get_ca_certs(binary_form=True)
    if not certificates:
        return False
    # Written directly: keytool imports one certificate for each start of a JVM.
    store = struct.pack(">III", JKS_MAGIC, JKS_VERSION, len(certificates))
    for number, certificate in enumerate(certificates):
        store += struct.pack(">I", TRUSTED_CERTIFICATE) + _text(f"authority-{number}")
        store += struct.pack(">Q", 0) + _text("X.509")
        store += struct.pack(">I", len(certificate)) + certificate
    salt = PASSWORD.encode("utf-16-be") + b"Mighty Aphrodite"  # Fixed by the format.
    path.write_bytes(store + hashlib.sha1(salt + store, usedforsecurity=False).digest())
    return True


def _text(text: str) -> bytes:
    return struct.pack(">H", len(text)) + text.encode()
