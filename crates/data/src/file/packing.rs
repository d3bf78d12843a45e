//! The binary form: a signature, a byte that names the packing, and a zlib stream, which ends with
//! a checksum.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;

use crate::Flaw;

/// No text starts with its first byte, and a tool that converts line ends changes the rest.
const SIGNATURE: &[u8] = b"\x89TUR\r\n\x1a\n";
const MARK: &[u8] = SIGNATURE.split_at(4).0;

/// The only packing so far. Any greater number is that of a later release.
const ZLIB: u8 = 1;

/// Higher levels take several times as long for a few percent.
const LEVEL: Compression = Compression::new(2);

pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(MARK)
}

pub(super) fn pack(text: &[u8]) -> Result<Vec<u8>, Flaw> {
    let mut packer = ZlibEncoder::new([SIGNATURE, &[ZLIB]].concat(), LEVEL);
    let packed = packer.write_all(text).and_then(|()| packer.finish());
    packed.map_err(|error| Flaw::new(error.to_string()))
}

pub(super) fn check_packing(bytes: &[u8]) -> Result<(), Flaw> {
    match bytes.strip_prefix(SIGNATURE) {
        Some(&[packing, ..]) if packing > ZLIB => {
            Err(Flaw::new("it is packed in a way that only a later release knows"))
        }
        _ => Ok(()),
    }
}

/// The text of a binary file, unpacked as it is read.
pub(super) fn stream(bytes: &[u8]) -> Result<ZlibDecoder<&[u8]>, Flaw> {
    match bytes.strip_prefix(SIGNATURE) {
        Some([ZLIB, packed @ ..]) => Ok(ZlibDecoder::new(packed)),
        None if bytes.len() > SIGNATURE.len() => {
            Err(Flaw::new("it is damaged, perhaps by a tool that converts line ends"))
        }
        _ => Err(damaged()),
    }
}

pub(super) fn unpack(bytes: &[u8], size_limit: usize) -> Result<String, Flaw> {
    let (mut stream, mut text) = (stream(bytes)?, Vec::new());
    let most = (size_limit as u64).saturating_add(1);
    stream.by_ref().take(most).read_to_end(&mut text).map_err(|_| damaged())?;
    if text.len() > size_limit {
        return Err(Flaw::new(format!("it unpacks to more than the limit of {size_limit} bytes")));
    }
    if !stream.get_ref().is_empty() {
        return Err(Flaw::new("other bytes follow its end"));
    }
    String::from_utf8(text).map_err(|_| damaged())
}

fn damaged() -> Flaw {
    Flaw::new("it is damaged or cut short")
}
