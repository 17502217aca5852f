"""Chooses the hosts of a test."""

import pytest


def on(*kinds: object) -> pytest.MarkDecorator:
    """Runs a test on these hosts, in place of all."""
    return pytest.mark.parametrize("bare_host", kinds, ids=lambda kind: kind.name, indirect=True)
