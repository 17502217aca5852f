"""What the guest asks about the machine: whether a process lives."""

import os

from .values import DONE, MISSING, UNSUPPORTED, Case


def find_process(process_id: str) -> Case:
    # On Windows, signal 0 would interrupt the process.
    if os.name != "posix" or not process_id.isdecimal():
        return UNSUPPORTED
    try:
        os.kill(int(process_id), 0)
    except OSError:
        return MISSING
    return DONE
