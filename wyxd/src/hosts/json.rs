//! A payload's fields, decoded only when asked for.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

#[derive(Default, Clone)]
pub struct Object<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> Option<Object<'a>> {
        serde_json::from_str(json).ok()
    }

    /// The field's JSON text, unless it is missing or null.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        let (_, value) = self.0.iter().rfind(|(name, _)| name == key)?;
        Some(value.get()).filter(|json| *json != "null")
    }

    pub fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    pub fn object(&self, key: &str) -> Object<'a> {
        self.raw(key).and_then(Object::parse).unwrap_or_default()
    }

    pub fn objects(&self, key: &str) -> Vec<Object<'a>> {
        self.raw(key).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.raw(key)?).ok().map(|Text(text)| text)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }
}

/// JSON forbids a raw tab, line break or other control character in a string, and so does serde_json.
/// A payload that went through a shell's `echo` has them.
pub fn escape_control_characters(json: Cow<'_, str>) -> Cow<'_, str> {
    // Without an early exit the compiler checks many bytes at once.
    if json.trim().bytes().fold(u8::MAX, u8::min) >= b' ' {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    let (mut is_in_string, mut follows_backslash) = (false, false);
    for c in json.chars() {
        if is_in_string && c < ' ' {
            // A backslash before it escapes nothing, so it stands for itself.
            escaped.push_str(if follows_backslash { "\\" } else { "" });
            escaped.push_str(&format!("\\u{:04x}", c as u32));
        } else {
            escaped.push(c);
        }
        is_in_string ^= c == '"' && !follows_backslash;
        follows_backslash = c == '\\' && !follows_backslash;
    }
    escaped.into()
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields;
        impl<'de> Visitor<'de> for Fields {
            type Value = Object<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Object<'de>, M::Error> {
                let mut fields = Vec::new();
                while let Some((Text(key), value)) = map.next_entry()? {
                    fields.push((key, value));
                }
                Ok(Object(fields))
            }
        }
        deserializer.deserialize_map(Fields)
    }
}

/// JavaScript hosts emit half surrogate pairs, which serde_json accepts only as bytes.
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl Visitor<'_> for Bytes {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(wyx_engine::text::decode(bytes.to_vec())))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}
