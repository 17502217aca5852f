"""The Python driver, but it creates a file without asking whether one is there."""

import sys
from pathlib import Path

from python import Shim

from baton_context.driver import FolderStore


def create(store, key, text):
    store.write(key, text)
    return True


FolderStore.create = create
Shim(*map(Path, sys.argv[1:])).next_answer()
