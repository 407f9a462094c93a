"""A reader process: files come in on the socket that is its standard input, and text goes out."""

import os
import queue
import socket
import struct
import sys
import threading
from contextlib import suppress

from casewright_intake.documents.read import read_file

LENGTH = struct.Struct("!Q")
_NICENESS = 10


def main() -> None:
    with suppress(OSError):
        os.nice(_NICENESS)
    parent = socket.socket(fileno=sys.stdin.fileno())
    files: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(parent, files), daemon=True).start()
    while True:
        answer = read_file(files.get()).model_dump_json().encode()
        parent.sendall(LENGTH.pack(len(answer)) + answer)


def _receive(parent: socket.socket, files: queue.SimpleQueue[bytes]) -> None:
    """Listens during a read too: however the parent dies, its socket closes, and this ends."""
    try:
        stream = parent.makefile("rb")
        while header := stream.read(LENGTH.size):
            files.put(stream.read(LENGTH.unpack(header)[0]))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
