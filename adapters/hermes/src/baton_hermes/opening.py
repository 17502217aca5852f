"""Opens Hermes' terminal on a command of Baton's, for `baton take --in hermes`."""

import sys
import threading
import time

from hermes_cli.plugins import PluginContext

from .caller import terminal
from .guest import NAME, WORDING

OPTION = "--in-terminal"
_POLL_S = 0.05
# Hermes may first ask the user to set it up.
_PATIENCE_S = 600.0


def open_terminal(context: PluginContext, line: str) -> None:
    from hermes_cli.main import main

    threading.Thread(target=_type_when_open, args=(context, line), daemon=True).start()
    # Hermes' own options, such as a profile, stand before the command's name. The TUI tells
    # `/baton` no session.
    sys.argv[sys.argv.index(OPTION) - 1 :] = ["chat", "--cli"]
    main()


def _type_when_open(context: PluginContext, line: str) -> None:
    """No hook tells that the terminal is up, and `--query` would give the command to the model."""
    command, deadline = f"/{NAME} {line}", time.monotonic() + _PATIENCE_S
    while not terminal() and time.monotonic() < deadline:
        time.sleep(_POLL_S)
    if not terminal():
        cause = "Hermes' terminal did not open in time"
    elif not context.inject_message(command):
        cause = "Hermes refused the command"
    else:
        return
    print(WORDING["command_not_typed"].format(cause=cause, command=command), file=sys.stderr)
