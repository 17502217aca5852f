//! How the standard types are filled.

use super::{Slot, Token};
use serde_json::{Map, Value};

/// Takes anything and keeps nothing, so `Option<()>` tells whether a field is there.
impl Slot for () {
    fn set(&mut self, token: &Token) -> bool {
        !matches!(token, Token::Null)
    }
}

impl Slot for bool {
    fn set(&mut self, token: &Token) -> bool {
        let Token::Flag(flag) = token else { return false };
        *self = *flag;
        true
    }
}

impl Slot for f64 {
    fn set(&mut self, token: &Token) -> bool {
        let Token::Number(number) = token else { return false };
        number.as_f64().map(|number| *self = number).is_some()
    }
}

impl Slot for String {
    fn set(&mut self, token: &Token) -> bool {
        let Token::Text(text) = token else { return false };
        *self = (*text).into();
        true
    }
}

/// Null fits, so `Option<Option<T>>` tells a field that is null from one that is absent.
impl<T: Slot + Default> Slot for Option<T> {
    fn set(&mut self, token: &Token) -> bool {
        let mut value = T::default();
        *self = value.set(token).then_some(value);
        self.is_some() || matches!(token, Token::Null)
    }

    fn field(&mut self, name: &[u8]) -> Option<&mut dyn Slot> {
        self.as_mut()?.field(name)
    }

    fn item(&mut self) -> Option<&mut dyn Slot> {
        self.as_mut()?.item()
    }
}

impl<T: Slot> Slot for Box<T> {
    fn set(&mut self, token: &Token) -> bool {
        T::set(self, token)
    }

    fn field(&mut self, name: &[u8]) -> Option<&mut dyn Slot> {
        T::field(self, name)
    }

    fn item(&mut self) -> Option<&mut dyn Slot> {
        T::item(self)
    }
}

impl<T: Slot + Default> Slot for Vec<T> {
    fn set(&mut self, token: &Token) -> bool {
        matches!(token, Token::List)
    }

    fn item(&mut self) -> Option<&mut dyn Slot> {
        Some(self.push_mut(T::default()))
    }
}

impl Slot for Value {
    fn set(&mut self, token: &Token) -> bool {
        *self = match token {
            Token::Null => Self::Null,
            Token::Flag(flag) => Self::Bool(*flag),
            Token::Number(number) => Self::Number(number.clone()),
            Token::Text(text) => Self::String((*text).into()),
            Token::List => Self::Array(Vec::new()),
            Token::Object => Self::Object(Map::new()),
        };
        true
    }

    fn field(&mut self, name: &[u8]) -> Option<&mut dyn Slot> {
        Some(self.as_object_mut()?.entry(String::from_utf8_lossy(name)).or_insert(Self::Null))
    }

    fn item(&mut self) -> Option<&mut dyn Slot> {
        self.as_array_mut()?.item()
    }
}
