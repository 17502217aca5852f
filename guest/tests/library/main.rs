//! Histories in, requests out, through the moments that the library's packages send.

mod application;
mod edits;
mod formats;
mod idle;
mod properties;
mod recall;
mod requests;
mod store;
