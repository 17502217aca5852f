//! Reads JSON into a value that exists, and passes over whatever does not fit it.
//!
//! Hosts use one field name for several shapes, and that must not cost the rest of the row, as it would with serde's derive.
//! In real sessions of Claude Code's, one `toolUseResult` in 17 is not the usual object.
//!
//! Most of a row is text that no reader wants. This parser passes over it in blocks, and so fills the rows of a real 3.6 MB
//! session in 24 million instructions, where serde_json's parser takes 41 million.

mod parser;
mod slots;
mod strings;

use serde::de::IgnoredAny;
use serde_json::Number;

/// A value, or the start of one.
pub enum Token<'a> {
    Null,
    Flag(bool),
    Number(Number),
    Text(&'a str),
    List,
    Object,
}

pub trait Slot {
    /// Returns whether it fits.
    fn set(&mut self, token: &Token) -> bool;

    /// Follows `Token::Object`. None passes over the field.
    fn field(&mut self, _name: &[u8]) -> Option<&mut dyn Slot> {
        None
    }

    /// Follows `Token::List`.
    fn item(&mut self) -> Option<&mut dyn Slot> {
        None
    }
}

/// Makes a struct a `Slot`, given the JSON name of each field.
#[macro_export]
macro_rules! fields {
    ($struct:ty { $($name:pat => $field:ident),+ $(,)? }) => {
        impl $crate::fill::Slot for $struct {
            fn set(&mut self, token: &$crate::fill::Token) -> bool {
                matches!(token, $crate::fill::Token::Object)
            }

            fn field(&mut self, name: &[u8]) -> Option<&mut dyn $crate::fill::Slot> {
                match name {
                    $($name => Some(&mut self.$field),)+
                    _ => None,
                }
            }
        }
    };
}

/// Returns whether every value that has a slot, nulls aside, fitted it. Returns None if `json` is broken.
///
/// Bytes that are not UTF-8 become U+FFFD. So does half of a surrogate pair, which JavaScript hosts write when they cut a
/// string inside a character.
pub fn fill(slot: &mut dyn Slot, json: &[u8]) -> Option<bool> {
    parser::Parser::new(json).fill_whole(slot)
}

/// The length of the JSON value that `text` starts with.
pub fn leading_length(text: &[u8]) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}
