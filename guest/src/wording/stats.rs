//! What `stats` says of its figures.
