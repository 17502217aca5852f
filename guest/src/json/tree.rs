//! Hands a parsed tree to serde's derived code.
//!
//! serde_json's own deserializers also accept a struct as a list, and word every error. For
//! Baton's files that is code with no use: a damaged one just reads as none.

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};
use serde_json::Value;
use std::fmt;

pub struct Tree<'a>(pub &'a Value);

#[derive(Debug)]
pub struct Damaged;

impl fmt::Display for Damaged {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("damaged")
    }
}

impl std::error::Error for Damaged {}

impl serde::de::Error for Damaged {
    fn custom<T>(_: T) -> Self {
        Self
    }
}

impl IntoDeserializer<'_, Damaged> for Tree<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Tree<'a> {
    fn fields<'de>(
        self,
    ) -> Result<MapDeserializer<'de, impl Iterator<Item = (&'a str, Self)>, Damaged>, Damaged> {
        let fields = self.0.as_object().ok_or(Damaged)?;
        Ok(MapDeserializer::new(fields.iter().map(|(name, value)| (name.as_str(), Self(value)))))
    }
}

/// Answers each of the listed requests as the one after the colon.
macro_rules! same_as {
    ($answer:ident: $($request:ident($($argument:ty),*))+) => {
        $(fn $request<V: Visitor<'de>>(self, $(_: $argument,)* visitor: V) -> Result<V::Value, Damaged> {
            self.$answer(visitor)
        })+
    };
}

impl<'de> Deserializer<'de> for Tree<'_> {
    type Error = Damaged;

    same_as!(deserialize_u64: deserialize_u32());
    same_as!(deserialize_string: deserialize_str());
    same_as!(deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize));
    same_as!(deserialize_map: deserialize_struct(&'static str, &'static [&'static str]));
    serde::forward_to_deserialize_any!(i8 i16 i32 i64 u8 u16 f32 f64 char bytes byte_buf unit unit_struct newtype_struct identifier);

    /// Baton stores no value of the remaining types.
    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Damaged> {
        Err(Damaged)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Damaged> {
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Damaged> {
        visitor.visit_bool(self.0.as_bool().ok_or(Damaged)?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Damaged> {
        visitor.visit_u64(self.0.as_u64().ok_or(Damaged)?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Damaged> {
        visitor.visit_str(self.0.as_str().ok_or(Damaged)?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Damaged> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Damaged> {
        let Value::Array(items) = self.0 else { return Err(Damaged) };
        visitor.visit_seq(SeqDeserializer::new(items.iter().map(Self)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Damaged> {
        visitor.visit_map(self.fields()?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Damaged> {
        match self.0 {
            Value::String(variant) => visitor.visit_enum(variant.as_str().into_deserializer()),
            _ => visitor.visit_enum(MapAccessDeserializer::new(self.fields()?)),
        }
    }
}
