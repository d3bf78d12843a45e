//! The files of a `defformat`. Their form is frozen.
//!
//! A file is JSON: `{"format": NAME, "version": NUMBER, "data": VALUE}`. The binary form is that
//! text with no spaces, packed, so both have one reader and one meaning.

mod packing;
mod version;

pub use packing::is_binary;
pub use version::check_not_newer;

use crate::flaw::quoted;
use crate::{Data, Flaw, Step, json};

const FORMAT: &str = "format";
const VERSION: &str = "version";
const DATA: &str = "data";

/// What a `defformat` says of its files.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    /// In lower case, and at least one. A file names its format by any, and is written with the first.
    pub extensions: Vec<String>,
    pub version: u32,
    /// The earliest version that is read.
    pub oldest: u32,
    pub is_binary: bool,
    pub keeps_backup: bool,
    /// The most bytes in a file, and in the text that a binary one unpacks to.
    pub size_limit: usize,
}

#[derive(Debug)]
pub struct Contents {
    pub version: u32,
    pub data: Data,
    pub lines: Lines,
}

/// Why a file does not open.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    Damaged(Flaw),
    OtherFormat(Flaw),
    OtherVersion(Flaw),
}

/// The text of a file, kept to find the line of a flaw. A binary file has none.
#[derive(Debug, Default)]
pub struct Lines(Option<String>);

impl Lines {
    /// Gives its line to a flaw in the file's data.
    pub fn place(&self, flaw: Flaw) -> Flaw {
        let steps = [vec![Step::Name(DATA.into())], flaw.steps()].concat();
        self.at(&steps, flaw)
    }

    fn at_entry(&self, position: usize, flaw: Flaw) -> Flaw {
        self.at(&[Step::Entry { position, key: String::new(), is_key: false }], flaw)
    }

    fn at(&self, steps: &[Step], flaw: Flaw) -> Flaw {
        match &self.0 {
            Some(text) => flaw.on_line(json::line_of(text, steps)),
            None => flaw,
        }
    }
}

/// Reads a file in either form, from anyone.
pub fn open(bytes: &[u8], spec: &Spec) -> Result<Contents, Refusal> {
    let (whole, lines) = parse(bytes, spec.size_limit).map_err(|damage| {
        // What looks like damage may be something that a later version allows.
        let newer = check_not_newer(bytes, spec.version, spec.size_limit).err();
        newer.map_or(Refusal::Damaged(damage), Refusal::OtherVersion)
    })?;
    let mut entries = if let Data::Map(entries) = whole { entries } else { Vec::new() };
    check_format(&entries, spec, &lines).map_err(Refusal::OtherFormat)?;
    let version = read_version(&entries, spec, &lines)?;
    check_keys(&entries, &lines).map_err(Refusal::Damaged)?;
    let data = entries.swap_remove(required(&entries, DATA, &lines)?).1;
    Ok(Contents { version, data, lines })
}

/// The bytes of a file of the present version.
pub fn write(data: Data, spec: &Spec) -> Result<Vec<u8>, Flaw> {
    let name = Data::text(spec.extensions[0].clone());
    let entries = [(FORMAT, name), (VERSION, Data::Int(spec.version.into())), (DATA, data)];
    let whole = Data::Map(entries.map(|(key, value)| (Data::text(key), value)).into());
    print(&whole, spec.is_binary, spec.size_limit)
}

/// All of a file, of whichever format and version.
pub fn parse(bytes: &[u8], size_limit: usize) -> Result<(Data, Lines), Flaw> {
    if bytes.len() > size_limit {
        return Err(too_large("has", bytes.len(), size_limit));
    }
    if is_binary(bytes) {
        let parsed = json::parse(&packing::unpack(bytes, size_limit)?);
        return Ok((parsed.map_err(|flaw| Flaw::new(flaw.to_string()))?, Lines(None)));
    }
    let text = as_text(bytes)?;
    Ok((json::parse(text)?, Lines(Some(text.to_owned()))))
}

/// The inverse of [`parse`]. It refuses what that would.
pub fn print(whole: &Data, is_binary: bool, size_limit: usize) -> Result<Vec<u8>, Flaw> {
    let fitting = |bytes: Vec<u8>| match bytes.len() {
        size if size > size_limit => Err(too_large("would have", size, size_limit)),
        _ => Ok(bytes),
    };
    match is_binary {
        true => fitting(packing::pack(&fitting(json::print(whole)?.into_bytes())?)?),
        false => fitting(json::print_readably(whole)?.into_bytes()),
    }
}

fn too_large(verb: &str, size: usize, limit: usize) -> Flaw {
    Flaw::new(format!("it {verb} {size} bytes, and the limit is {limit}"))
}

fn as_text(bytes: &[u8]) -> Result<&str, Flaw> {
    str::from_utf8(bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        Flaw::new("this is not valid UTF-8; save the file as UTF-8 text").on_line(line)
    })
}

fn position(entries: &[(Data, Data)], name: &str) -> Option<usize> {
    entries.iter().position(|(key, _)| key.as_text() == Some(name))
}

fn required(entries: &[(Data, Data)], name: &str, lines: &Lines) -> Result<usize, Refusal> {
    let missing = || Refusal::Damaged(lines.at(&[], Flaw::new(format!("it has no \"{name}\""))));
    position(entries, name).ok_or_else(missing)
}

fn check_format(entries: &[(Data, Data)], spec: &Spec, lines: &Lines) -> Result<(), Flaw> {
    let wanted = quoted(&spec.extensions[0]);
    let Some(at) = position(entries, FORMAT) else {
        let cause = format!("it is no {wanted} file, which has \"{FORMAT}\": {wanted}");
        return Err(lines.at(&[], Flaw::new(cause)));
    };
    let found = &entries[at].1;
    if found.as_text().is_some_and(|name| spec.extensions.contains(&name.to_lowercase())) {
        return Ok(());
    }
    let cause = format!("its format is {}, and not {wanted}", found.describe());
    Err(lines.at_entry(at, Flaw::new(cause)))
}

fn read_version(entries: &[(Data, Data)], spec: &Spec, lines: &Lines) -> Result<u32, Refusal> {
    let at = required(entries, VERSION, lines)?;
    let (found, oldest) = (&entries[at].1, spec.oldest);
    let other = |flaw| Err(Refusal::OtherVersion(lines.at_entry(at, flaw)));
    match found.as_integer() {
        Some(number) if number > spec.version.into() => other(version::newer(number, spec.version)),
        Some(number) if number >= oldest.into() => Ok(number as u32),
        Some(number @ 1..) => other(Flaw::new(format!(
            "it is of version {number}, and this game reads none before {oldest}"
        ))),
        _ => {
            let flaw = found.is_not("a whole number from 1").within_name(VERSION);
            Err(Refusal::Damaged(lines.at_entry(at, flaw)))
        }
    }
}

/// The next save would drop any other key.
fn check_keys(entries: &[(Data, Data)], lines: &Lines) -> Result<(), Flaw> {
    for (at, (key, _)) in entries.iter().enumerate() {
        let cause = match key.as_text() {
            Some(name @ (FORMAT | VERSION | DATA)) if position(entries, name) == Some(at) => {
                continue;
            }
            Some(FORMAT | VERSION | DATA) => format!("{} is given twice", key.describe()),
            _ => format!("unknown key {}; the value belongs under \"{DATA}\"", key.describe()),
        };
        return Err(lines.at_entry(at, Flaw::new(cause)));
    }
    Ok(())
}
