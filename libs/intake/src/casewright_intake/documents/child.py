"""A reader process: files come in on the socket that is its standard input, and answers go out.

Its argument is the seconds that it has for a file.
A request is two frames: the place of a page to draw, or nothing to have the text; then the file.
"""

import os
import queue
import socket
import struct
import sys
import threading
from contextlib import suppress

from casewright_intake.documents.page_places import PagePlace
from casewright_intake.documents.read import read_file

LENGTH = struct.Struct("!Q")
_NICENESS = 10


def main() -> None:
    with suppress(OSError):
        os.nice(_NICENESS)
    # Intel's processors are slow on the tiniest floats, which can take a third of a scan's time.
    os.environ["OCR_DENORMAL_AS_ZERO"] = "1"
    parent = socket.socket(fileno=sys.stdin.fileno())
    files: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(parent, files), daemon=True).start()
    while True:
        answer = _answer(files.get(), files.get())
        parent.sendall(LENGTH.pack(len(answer)) + answer)


def _answer(place: bytes, content: bytes) -> bytes:
    if not place:
        return read_file(content, seconds=float(sys.argv[1])).model_dump_json().encode()
    from casewright_intake.documents.page_images import page_image

    return page_image(content, PagePlace.model_validate_json(place))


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
