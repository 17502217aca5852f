"""Draws the demo in 80 columns. Only a terminal gets colour, and pauses to follow it by."""

import os
import sys
import textwrap
import time

WIDTH = 80
BAR_CELLS = 32
MARGIN = "       │ "
PAUSE_S = 0.15
BOLD, DIM, GREEN, BLUE, MAGENTA = "1", "2", "32", "34", "35"

IS_TERMINAL = sys.stdout.isatty()
HAS_COLOUR = IS_TERMINAL and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def paint(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if HAS_COLOUR and text else text


def show(line: str = "") -> None:
    print(line, flush=True)
    if IS_TERMINAL and line:
        time.sleep(PAUSE_S)


def speech(speaker: str, text: str, style: str = BOLD) -> None:
    show(f"{paint(f'{speaker:6}', style)} {text}")


def gauge(action: str, tokens: int, window: int, has_brief: bool) -> None:
    """One request: how full it was, and what the model did next."""
    filled = max(1, round(BAR_CELLS * tokens / window))
    bar = paint("█" * filled, MAGENTA if has_brief else BLUE)
    rest = paint("·" * (BAR_CELLS - filled), DIM)
    show(f"       {bar}{rest} {tokens / 1000:4.1f}k  {action}")


def quote(text: str, opening: int, wanted: str) -> None:
    """Shows the opening lines and the first that holds `wanted`, and counts the others."""
    lines = text.splitlines()
    found = next((index for index, line in enumerate(lines) if wanted in line), 0)
    position = 0
    for index in sorted({*range(opening), found}):
        _quote_gap(index - position)
        for part in textwrap.wrap(lines[index], WIDTH - len(MARGIN)):
            show(paint(MARGIN, DIM) + (paint(part, BOLD) if index == found else part))
        position = index + 1
    _quote_gap(len(lines) - position)


def _quote_gap(count: int) -> None:
    if count:
        show(paint(f"{MARGIN}… {count} line{'s' if count > 1 else ''}", DIM))


def check(claim: str, holds: bool) -> None:
    if not holds:
        sys.exit(f"The demo failed. This is not so: {claim}")
    show(f"     {paint('✓', GREEN)} {claim}")
