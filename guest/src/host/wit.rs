//! The types of `wit/baton.wit`.

#[allow(missing_docs, clippy::all)]
pub(crate) mod bindings {
    wit_bindgen::generate!({
        path: "../wit",
        world: "baton",
        additional_derives: [PartialEq, serde::Serialize, serde::Deserialize],
    });
}

pub use bindings::exports::baton::handoff::policy::*;
