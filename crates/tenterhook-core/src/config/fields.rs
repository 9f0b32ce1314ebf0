//! Reads typed fields out of one object of a config, and remembers which keys nobody wanted.

use serde::Deserialize;
use serde::de::{Deserializer, Visitor};
use serde_json::Value;

use super::document::child;

/// Why an entry cannot be used, and where.
pub struct Malformed {
    pub pointer: String,
    pub cause: String,
    pub help: Option<String>,
}

impl Malformed {
    pub fn new(pointer: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { pointer: pointer.into(), cause: cause.into(), help: None }
    }
}

pub struct Fields<'a> {
    pub value: &'a Value,
    pub pointer: &'a str,
    /// The keys that the types read so far have a use for.
    pub known: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    pub fn new(value: &'a Value, pointer: &'a str) -> Self {
        let mut known = Vec::with_capacity(16);
        known.push("type");
        Self { value, pointer, known }
    }

    pub fn read<T: Deserialize<'a>>(&mut self) -> Result<T, Malformed> {
        self.known.extend(field_names::<T>());
        // Tracking the path costs time, so only a second try after an error does it.
        T::deserialize(self.value).or_else(|_| serde_path_to_error::deserialize(self.value)).map_err(
            |error| match error.path().iter().next() {
                Some(key) => self.malformed(&key.to_string(), error.inner()),
                None => Malformed::new(self.pointer, error.inner().to_string()),
            },
        )
    }

    pub fn malformed(&self, key: &str, cause: impl std::fmt::Display) -> Malformed {
        Malformed::new(child(self.pointer, key), format!("`{key}`: {cause}"))
    }

    /// Claude Code takes null for a wrong type, not for an absent field.
    pub fn refuse_nulls(&self) -> Result<(), Malformed> {
        let mut fields = self.value.as_object().into_iter().flatten();
        match fields.find(|(key, value)| value.is_null() && *key != "name" && self.known.contains(&key.as_str())) {
            Some((key, _)) => Err(self.malformed(key, "null is not allowed")),
            None => Ok(()),
        }
    }

    pub fn unknown(&self) -> impl Iterator<Item = &'a str> {
        let keys = self.value.as_object().into_iter().flat_map(|fields| fields.keys());
        keys.map(String::as_str).filter(|key| !self.known.contains(key))
    }
}

/// The keys of a struct that derives `Deserialize`, which it hands to any deserializer that it is given.
fn field_names<'de, T: Deserialize<'de>>() -> &'static [&'static str] {
    struct Listener<'a>(&'a mut &'static [&'static str]);

    impl<'de> Deserializer<'de> for Listener<'_> {
        type Error = serde::de::value::Error;

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _: &'static str,
            names: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            *self.0 = names;
            self.deserialize_any(visitor)
        }

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(serde::de::Error::custom(""))
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    let mut names: &[&str] = &[];
    let _ = T::deserialize(Listener(&mut names));
    names
}
