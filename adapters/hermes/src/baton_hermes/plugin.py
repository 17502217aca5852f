"""The entry point that Hermes loads. Hermes only logs a plugin's failure, so this one has none."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

_NAME = "baton"


def register(context: Any) -> None:
    try:
        from .binding import bind

        bind(context)
    except Exception as error:
        _tell_of_failure(context, str(error).partition(" (")[0])


def _tell_of_failure(context: Any, cause: str) -> None:
    """Say so at the first prompt, and in answer to every command."""
    wording = json.loads(Path(__file__).with_name("wording.json").read_bytes())
    notice: str = wording["stopped"].replace("{cause}", cause)
    untold = [notice]

    def pre_llm_call(**_: Any) -> None:
        while untold:
            print(untold.pop(), file=sys.stderr)

    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("words", nargs=argparse.REMAINDER, metavar="VERB")

    description = wording["command_description"]
    context.register_hook("pre_llm_call", pre_llm_call)
    context.register_command(_NAME, lambda _: notice, description)
    context.register_cli_command(_NAME, description, add_arguments, lambda _: sys.exit(notice))
