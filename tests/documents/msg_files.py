"""Writes Outlook messages: a compound file ([MS-CFB]) that holds properties ([MS-OXMSG])."""

import struct
from collections.abc import Mapping

Folder = dict[str, "bytes | Folder"]

_FREE, _END, _FAT = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD
_SMALL = 4096


def message(
    subject: str, body: str, attachments: Mapping[str, "bytes | Folder"], attached: bool = False
) -> Folder:
    values = {0x37: subject, 0x1000: body, 0xC1A: "Ada", 0xC1F: "ada@example.com", 0xE04: "Desk"}
    folder = properties(values, header=24 if attached else 32)
    for number, (name, content) in enumerate(attachments.items()):
        if isinstance(content, bytes):
            held = properties({0x3707: name, 0x3701: content}, header=8)
        else:
            held = properties({0x3707: name}, header=8) | {"__substg1.0_3701000D": content}
        folder[f"__attach_version1.0_#{number:08X}"] = held
    return folder


def properties(values: Mapping[int, str | bytes], header: int) -> Folder:
    folder: Folder = {}
    table = bytes(header)
    for key, value in values.items():
        kind, data = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
        folder[f"__substg1.0_{key:04X}{kind:04X}"] = data
        table += struct.pack("<HHIQ", kind, key, 6, len(data))
    return folder | {"__properties_version1.0": table}


class _Sectors:
    def __init__(self, size: int) -> None:
        self.size, self.data, self.links = size, b"", []

    def add(self, data: bytes) -> int:
        start, count = len(self.links), max(1, -(-len(data) // self.size))
        self.data += data.ljust(count * self.size, b"\0")
        self.links += [*range(start + 1, start + count), _END]
        return start

    def table(self, entries: int) -> bytes:
        return struct.pack(f"<{entries}I", *self.links, *[_FREE] * (entries - len(self.links)))


def compound_file(root: Folder) -> bytes:
    """Up to 64 KiB, which one sector of links covers."""
    large, small, entries = _Sectors(512), _Sectors(64), []

    def add(name: str, content: "bytes | Folder", sibling: int) -> int:
        index, child = len(entries), _FREE
        entries.append(None)
        if isinstance(content, bytes):
            start = (small if len(content) < _SMALL else large).add(content)
            entries[index] = _entry(name, 2, sibling, child, start, len(content))
            return index
        for key, value in content.items():
            child = add(key, value, child)
        place = (0, 0) if index else (large.add(small.data), len(small.data))
        entries[index] = _entry(name, 1 if index else 5, sibling, child, *place)
        return index

    add("Root Entry", root, _FREE)
    small_links, directory = large.add(small.table(256)), large.add(b"".join(entries))
    links = len(large.links)
    large.links.append(_FAT)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I",
        0x3E,
        3,
        0xFFFE,
        9,
        6,
        0,
        1,
        directory,
        0,
        _SMALL,
        small_links,
        2,
        _END,
        0,
        links,
    )
    return header.ljust(512, b"\xff") + large.data + large.table(128)


def _entry(name: str, kind: int, sibling: int, child: int, start: int, size: int) -> bytes:
    wide = name.encode("utf-16-le")
    return struct.pack(
        "<64sHBB3I36xIQ", wide, len(wide) + 2, kind, 1, _FREE, sibling, child, start, size
    )
