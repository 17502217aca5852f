"""The Python driver, but it creates a file without asking whether one is there."""

import sys
from pathlib import Path

from python import Shim

from baton_hermes.driver import Case, Store

perform = Store.perform
Store.perform = lambda store, effect: perform(
    store, Case("write-key", effect.fields) if effect.tag == "create-key" else effect
)
Shim(*map(Path, sys.argv[1:])).next_answer()
