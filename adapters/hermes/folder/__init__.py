"""Baton for Hermes Agent, as a folder plugin."""

from .plugin import register

__all__ = ["register"]
