"""Baton for Hermes Agent. `driver` runs the component and needs no Hermes; the rest binds it."""
