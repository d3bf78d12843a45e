//! Plain data as a tree.

use std::any::Any;
use std::borrow::Cow;
use std::fmt::Debug;
use std::sync::Arc;

use crate::flaw::quoted;
use crate::limits::Room;
use crate::{Flaw, Node, json};

/// The greatest whole number below which a float holds every one.
const EXACT_FLOATS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// What JSON can say, and values of the host's that have not been looked into.
#[derive(Clone, Debug, Default)]
pub enum Data {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    /// Above the greatest `Int`.
    Unsigned(u64),
    Float(f64),
    Text(Cow<'static, str>),
    List(Vec<Data>),
    /// In the order written. In JSON every key is text.
    Map(Vec<(Data, Data)>),
    Host(Arc<dyn HostValue>),
}

pub trait HostValue: Any + Debug + Send + Sync {
    /// The value as text, a list or a map, whose parts may be the host's again. `None` if it is none
    /// of these. A container's length is spent before anything is made of it.
    fn open(&self, room: &mut Room) -> Result<Option<Data>, Flaw>;

    /// Whether the value is of this type as it is, which picks the member of a union.
    fn is_of(&self, node: &Node) -> bool;

    /// The value as an error names it.
    fn describe(&self) -> String;
}

impl Data {
    pub fn text(text: impl Into<Cow<'static, str>>) -> Self {
        Self::Text(text.into())
    }

    /// A map with one entry.
    pub fn tagged(tag: impl Into<Cow<'static, str>>, payload: Self) -> Self {
        Self::Map(vec![(Self::text(tag), payload)])
    }

    /// A float as JSON holds it.
    pub fn portable_float(number: f64) -> Self {
        match number {
            _ if number.is_finite() => Self::Float(number),
            f64::INFINITY => Self::text("inf"),
            f64::NEG_INFINITY => Self::text("-inf"),
            _ => Self::text("nan"),
        }
    }

    /// A 32-bit float as JSON holds it: `0.1`, and not the digits of its widened value.
    pub fn portable_float32(number: f32) -> Self {
        let short = || format!("{number:e}").parse::<f64>().ok();
        // Reading rounds twice, which moves a very few of the short forms.
        let short = (number.fract() != 0.0 || number.abs() > 1e7).then(short).flatten();
        Self::portable_float(short.filter(|&it| it as f32 == number).unwrap_or(number.into()))
    }

    /// A map as JSON holds it: an object if its keys are text, and otherwise a list of pairs. Keys
    /// that start with `$` are kept for tags, so that references can be found without a schema.
    pub fn portable_map(entries: Vec<(Self, Self)>) -> Self {
        if entries.iter().all(|(key, _)| key.as_text().is_some_and(|key| !key.starts_with('$'))) {
            return Self::Map(entries);
        }
        Self::List(entries.into_iter().map(|(key, value)| Self::List(vec![key, value])).collect())
    }

    /// The value itself, or what a host's value holds.
    pub fn opened(self, room: &mut Room) -> Result<Self, Flaw> {
        match &self {
            Self::Host(value) => Ok(value.open(room)?.unwrap_or(self)),
            _ => Ok(self),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// A whole number. Godot's own JSON reader makes floats of them all, so an exact float will do.
    pub fn as_integer(&self) -> Option<i128> {
        match *self {
            Self::Int(number) => Some(number.into()),
            Self::Unsigned(number) => Some(number.into()),
            Self::Float(number) if number.fract() == 0.0 && number.abs() < EXACT_FLOATS => {
                Some(number as i128)
            }
            _ => None,
        }
    }

    /// A whole number of the type `name`.
    pub fn to_integer(&self, name: &str, least: i128, greatest: i128) -> Result<i128, Flaw> {
        match self.as_integer() {
            Some(number) if (least..=greatest).contains(&number) => Ok(number),
            Some(_) => Err(self.is_not(&format!("{name}, from {least} to {greatest}"))),
            None => Err(self.is_not(name)),
        }
    }

    pub fn to_float(&self) -> Result<f64, Flaw> {
        Ok(match (self, self.as_text()) {
            (&Self::Float(number), _) => number,
            (&Self::Int(number), _) => number as f64,
            (&Self::Unsigned(number), _) => number as f64,
            (_, Some("inf")) => f64::INFINITY,
            (_, Some("-inf")) => f64::NEG_INFINITY,
            (_, Some("nan")) => f64::NAN,
            _ => return Err(self.is_not("float")),
        })
    }

    pub fn to_float32(&self) -> Result<f32, Flaw> {
        let wide = self.to_float()?;
        let fits = (wide as f32).is_finite() == wide.is_finite();
        fits.then_some(wide as f32).ok_or_else(|| self.is_not("a float that fits in 32 bits"))
    }

    /// The entries of a map in either form of [`Self::portable_map`].
    pub fn into_entries(self, wanted: &str, room: &mut Room) -> Result<Vec<(Self, Self)>, Flaw> {
        let pairs = match self {
            Self::Map(entries) => return Ok(entries),
            Self::List(pairs) => pairs,
            other => return Err(other.is_not(wanted)),
        };
        let entry = |(index, pair): (usize, Self)| match pair.opened(room)? {
            Self::List(mut pair) if pair.len() == 2 => Ok((pair.swap_remove(0), pair.remove(0))),
            other => Err(other.is_not("a key and its value").within(crate::Step::Index(index))),
        };
        pairs.into_iter().enumerate().map(entry).collect()
    }

    /// The error of finding this value in place of another.
    #[cold]
    pub fn is_not(&self, wanted: &str) -> Flaw {
        Flaw::expected(wanted, &self.describe())
    }

    /// The value as an error names it.
    pub fn describe(&self) -> String {
        match self {
            Self::Text(text) => quoted(text),
            Self::Float(number) => format!("{number:?}"),
            Self::List(items) if items.len() == 1 => "an array of 1 element".into(),
            Self::List(items) => format!("an array of {} elements", items.len()),
            Self::Map(_) => "a dictionary".into(),
            Self::Host(value) => value.describe(),
            scalar => json::print(scalar).unwrap_or_default(),
        }
    }

    /// As much of a map's key as [`Self::describe_key`] shows.
    pub fn abridged(&self) -> Self {
        match self {
            Self::List(items) if is_short(items) => self.clone(),
            Self::List(_) | Self::Map(_) => Self::Map(Vec::new()),
            _ => self.clone(),
        }
    }

    /// A map's key as the way to an error shows it.
    pub fn describe_key(&self) -> String {
        match self {
            Self::List(items) if is_short(items) => json::print(self).unwrap_or_default(),
            Self::List(_) | Self::Map(_) => "...".into(),
            _ => self.describe(),
        }
    }
}

/// Whether a list is like the cell of a grid.
fn is_short(items: &[Data]) -> bool {
    items.len() <= 4 && items.iter().all(|item| item.as_integer().is_some())
}
