"""The first program of every Child: ties its life to the parent's, then becomes the real one.

A script of its own, because `preexec_fn` can deadlock a parent that has threads.
Usage: launch.py PARENT_PID SIGNAL PROGRAM [ARGUMENT...] with an optional --user=UID:GID first.
"""

import os
import signal
import sys

PR_SET_PDEATHSIG = 1


def main(arguments: list[str]) -> None:
    owner = arguments.pop(0).removeprefix("--user=") if arguments[0].startswith("--user=") else ""
    parent_pid, death_signal, *argv = arguments
    prctl = None
    try:
        # Loaded before giving up root, because Python itself may live under /root.
        import ctypes
        import warnings  # noqa: F401  (os.execvp imports it late)

        prctl = ctypes.CDLL(None).prctl
    except (ImportError, AttributeError):
        pass  # Not Linux: the next start ends the leftover instead.

    if owner:
        uid, gid = map(int, owner.split(":"))
        os.setgroups([])
        os.setgid(gid)
        os.setuid(uid)
    # Ignored signals outlive exec: Python ignores these two, a shell's `&` ignores SIGINT.
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    if prctl:
        prctl(PR_SET_PDEATHSIG, int(death_signal), 0, 0, 0)  # After setuid, which clears it.
    if os.getppid() != int(parent_pid):
        sys.exit("The parent ended before this process began.")
    os.execvp(argv[0], argv)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except OSError as error:
        sys.exit(f"Cannot start the program: {error}")
