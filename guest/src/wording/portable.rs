//! What Baton says of the file that carries a session.
