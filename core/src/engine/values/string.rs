//! Strings.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use super::Stored;
use crate::Bytes;
use crate::engine::number::parse_integer;

#[derive(Clone)]
pub enum Str {
    /// As it was set, so reading it copies nothing.
    Whole(Bytes),
    /// INCRBYFLOAT's result, which Redis keeps as text even if it is a whole number.
    Float(Bytes),
    /// Edited in place since, as by APPEND or SETBIT.
    Edited(Rc<Vec<u8>>),
}

impl Str {
    pub fn to_bytes(&self) -> Bytes {
        match self {
            Self::Whole(bytes) | Self::Float(bytes) => bytes.clone(),
            Self::Edited(buffer) => buffer.as_slice().into(),
        }
    }

    pub fn make_mut(&mut self) -> &mut Vec<u8> {
        match self {
            Self::Whole(bytes) | Self::Float(bytes) => {
                *self = Self::Edited(Rc::new(bytes.to_vec()));
                self.make_mut()
            }
            Self::Edited(buffer) => Rc::make_mut(buffer),
        }
    }
}

impl Default for Str {
    fn default() -> Self {
        Self::Whole(Bytes::default())
    }
}

impl From<Bytes> for Str {
    fn from(bytes: Bytes) -> Self {
        Self::Whole(bytes)
    }
}

impl Deref for Str {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Whole(bytes) | Self::Float(bytes) => bytes,
            Self::Edited(buffer) => buffer,
        }
    }
}

impl Hash for Str {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.encoding(), &**self).hash(state);
    }
}

impl Stored for Str {
    fn bytes(&self) -> u64 {
        self.len() as u64
    }

    /// OBJECT ENCODING turns `embstr` into `raw` where the key and the string are too long together.
    fn encoding(&self) -> &'static str {
        match self {
            Self::Whole(bytes) if parse_integer(bytes).is_some() => "int",
            Self::Whole(_) | Self::Float(_) => "embstr",
            Self::Edited(_) => "raw",
        }
    }
}
