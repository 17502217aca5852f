"""Opens Hermes' terminal on a command of Baton's, for `baton take --in hermes`."""

import sys
import threading
import time

from hermes_cli.plugins import PluginContext

from .caller import terminal
from .guest import NAME

OPTION = "--in-terminal"
_POLL_S = 0.05


def open_terminal(context: PluginContext, line: str) -> None:
    from hermes_cli.main import main

    threading.Thread(target=_type_when_open, args=(context, line), daemon=True).start()
    # Hermes' own options, such as a profile, stand before the command's name. The TUI tells
    # `/baton` no session.
    sys.argv[sys.argv.index(OPTION) - 1 :] = ["chat", "--cli"]
    main()


def _type_when_open(context: PluginContext, line: str) -> None:
    """No hook tells that the terminal is up, and `--query` would give the command to the model."""
    while not terminal():
        time.sleep(_POLL_S)
    context.inject_message(f"/{NAME} {line}")
