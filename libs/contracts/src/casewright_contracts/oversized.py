"""A file that is too large to store is imported as a short note in its place.

Its case then has a file that cannot be read, and goes to a person. Leaving it out would make
the case look as if nothing had been sent, and refusing it would stop every other case.
"""

MIB = 1024 * 1024
FILE_BYTES_MAX = 100 * MIB

# The console's desk.js writes the same note.
NOTE_START = "casewright did not store this file, because it is too large.\n"
PROBLEM = (
    f"The file is larger than {FILE_BYTES_MAX // MIB} MiB, so it was not stored or read."
    " Look at the original, or ask for a smaller file."
)
_NAMED_MAX = 5


def note_for(path: str, size: int) -> bytes:
    return f"{NOTE_START}{path}\n{size} bytes\n".encode()


def is_note(content: bytes) -> bool:
    return content.startswith(NOTE_START.encode())


def warnings_about(paths: list[str]) -> list[str]:
    more = f" and {len(paths) - _NAMED_MAX} more" if len(paths) > _NAMED_MAX else ""
    warning = (
        f"Larger than {FILE_BYTES_MAX // MIB} MiB, and so not stored: "
        f"{', '.join(paths[:_NAMED_MAX])}{more}. A case lists such a file as unreadable."
    )
    return [warning] if paths else []
