//! Reads JSON into a value that exists, and passes over whatever does not fit it.
//!
//! Hosts use one field name for several shapes, which must not cost the rest of the row. And every
//! type goes through one copy of serde_json's parser, where deriving would compile one for each.

mod slots;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Number;
use std::fmt;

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

/// Returns whether every value that has a slot, nulls aside, fitted it.
pub fn fill(slot: &mut dyn Slot, json: &[u8]) -> serde_json::Result<bool> {
    // One check of the whole is quicker than the parser's check of each string.
    let json = simdutf8::basic::from_utf8(json).map_err(serde_json::Error::custom)?;
    let mut parser = serde_json::Deserializer::from_str(json);
    let fits = Filler(slot).deserialize(&mut parser)?;
    parser.end().map(|()| fits)
}

/// The length of the JSON value that `text` starts with.
pub fn leading_length(text: &[u8]) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

/// Takes the inside of what does not fit, so that the parser's limit on nesting holds there too.
struct Sink;

impl Slot for Sink {
    fn set(&mut self, _: &Token) -> bool {
        true
    }

    fn field(&mut self, _: &[u8]) -> Option<&mut dyn Slot> {
        Some(self)
    }

    fn item(&mut self) -> Option<&mut dyn Slot> {
        Some(self)
    }
}

struct Filler<'a>(&'a mut dyn Slot);

impl<'de> DeserializeSeed<'de> for Filler<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<bool, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Filler<'_> {
    type Value = bool;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<bool, E> {
        self.0.set(&Token::Null);
        Ok(true)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<bool, E> {
        Ok(self.0.set(&Token::Flag(flag)))
    }

    fn visit_u64<E>(self, number: u64) -> Result<bool, E> {
        Ok(self.0.set(&Token::Number(number.into())))
    }

    fn visit_i64<E>(self, number: i64) -> Result<bool, E> {
        Ok(self.0.set(&Token::Number(number.into())))
    }

    fn visit_f64<E>(self, number: f64) -> Result<bool, E> {
        Ok(self.0.set(&Number::from_f64(number).map_or(Token::Null, Token::Number)))
    }

    fn visit_str<E>(self, text: &str) -> Result<bool, E> {
        Ok(self.0.set(&Token::Text(text)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<bool, A::Error> {
        let mut fits = self.0.set(&Token::List);
        let list = if fits { self.0 } else { &mut Sink };
        while let Some(item_fits) = items.next_element_seed(Item(list))? {
            fits &= item_fits;
        }
        Ok(fits)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<bool, A::Error> {
        let mut fits = self.0.set(&Token::Object);
        let object = if fits { self.0 } else { &mut Sink };
        while let Some(slot) = fields.next_key_seed(Name(object))? {
            match slot {
                Some(slot) => fits &= fields.next_value_seed(Filler(slot))?,
                None => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        Ok(fits)
    }
}

/// Asks a list for a slot only once the parser has found an item for it.
struct Item<'a>(&'a mut dyn Slot);

impl<'de> DeserializeSeed<'de> for Item<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<bool, D::Error> {
        Filler(self.0.item().unwrap_or(&mut Sink)).deserialize(parser)
    }
}

/// Reads a field's name, and finds its slot in an object.
struct Name<'a>(&'a mut dyn Slot);

impl<'de, 'a> DeserializeSeed<'de> for Name<'a> {
    type Value = Option<&'a mut dyn Slot>;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_bytes(self)
    }
}

impl<'a> Visitor<'_> for Name<'a> {
    type Value = Option<&'a mut dyn Slot>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a name")
    }

    fn visit_bytes<E>(self, name: &[u8]) -> Result<Self::Value, E> {
        Ok(self.0.field(name))
    }
}
