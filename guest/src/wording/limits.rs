//! What Baton says at a usage limit, and of starting another host.
