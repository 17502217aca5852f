//! Reads JSON into a value that exists, and passes over whatever does not fit it.
//!
//! Hosts use one field name for several shapes, which must not cost the rest of the row. And every
//! type goes through one copy of serde_json's parser, where deriving would compile one for each.

mod slots;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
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
    let mut parser = serde_json::Deserializer::from_slice(json);
    let fits = Filler(Some(slot)).deserialize(&mut parser)?;
    parser.end().map(|()| fits)
}

/// The length of the object or list that `text` starts with.
pub fn leading_length(text: &[u8]) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

struct Filler<'a>(Option<&'a mut dyn Slot>);

impl Filler<'_> {
    fn set(&mut self, token: Token) -> bool {
        let fits = self.0.as_mut().is_some_and(|slot| slot.set(&token));
        self.0.take_if(|_| !fits);
        fits || matches!(token, Token::Null)
    }
}

impl<'de> DeserializeSeed<'de> for Filler<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<bool, D::Error> {
        match self.0 {
            Some(_) => parser.deserialize_any(self),
            None => parser.deserialize_ignored_any(IgnoredAny).map(|_| true),
        }
    }
}

impl<'de> Visitor<'de> for Filler<'_> {
    type Value = bool;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(mut self) -> Result<bool, E> {
        Ok(self.set(Token::Null))
    }

    fn visit_bool<E>(mut self, flag: bool) -> Result<bool, E> {
        Ok(self.set(Token::Flag(flag)))
    }

    fn visit_u64<E>(mut self, number: u64) -> Result<bool, E> {
        Ok(self.set(Token::Number(number.into())))
    }

    fn visit_i64<E>(mut self, number: i64) -> Result<bool, E> {
        Ok(self.set(Token::Number(number.into())))
    }

    fn visit_f64<E>(mut self, number: f64) -> Result<bool, E> {
        Ok(self.set(Number::from_f64(number).map_or(Token::Null, Token::Number)))
    }

    fn visit_str<E>(mut self, text: &str) -> Result<bool, E> {
        Ok(self.set(Token::Text(text)))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<bool, A::Error> {
        let mut fits = self.set(Token::List);
        while let Some(item_fits) =
            items.next_element_seed(Item(self.0.as_mut().map(|list| &mut **list as _)))?
        {
            fits &= item_fits;
        }
        Ok(fits)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<bool, A::Error> {
        let mut fits = self.set(Token::Object);
        while let Some(field) =
            fields.next_key_seed(Name(self.0.as_mut().map(|object| &mut **object as _)))?
        {
            fits &= fields.next_value_seed(field)?;
        }
        Ok(fits)
    }
}

/// Asks a list for a slot only once the parser has found an item for it.
struct Item<'a>(Option<&'a mut dyn Slot>);

impl<'de> DeserializeSeed<'de> for Item<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<bool, D::Error> {
        Filler(self.0.and_then(Slot::item)).deserialize(parser)
    }
}

/// Reads a field's name, and finds its slot in an object.
struct Name<'a>(Option<&'a mut dyn Slot>);

impl<'de, 'a> DeserializeSeed<'de> for Name<'a> {
    type Value = Filler<'a>;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Filler<'a>, D::Error> {
        parser.deserialize_bytes(self)
    }
}

impl<'a> Visitor<'_> for Name<'a> {
    type Value = Filler<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a name")
    }

    fn visit_bytes<E>(self, name: &[u8]) -> Result<Filler<'a>, E> {
        Ok(Filler(self.0.and_then(|object| object.field(name))))
    }
}
