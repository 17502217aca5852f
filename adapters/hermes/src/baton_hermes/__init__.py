"""Baton for Hermes Agent. `_driver` runs the component, and the rest binds it to Hermes."""
