//! Baton's reference host on wasmtime, and the conformance suite that every driver must pass.

#[cfg(feature = "wasmtime")]
pub mod component;
pub mod conformance;
mod wire;
