//! Strict UTF-8. This needs no engine, so that it can be fuzzed without one.

/// Every character of the bytes, or why an engine string cannot hold them.
pub fn decode(bytes: &[u8]) -> Result<&str, String> {
    let refuse = |offset: usize, fault: &str| {
        let line = 1 + bytes[..offset].iter().filter(|&&byte| byte == b'\n').count();
        format!("line {line} {fault}; save the file as UTF-8 text")
    };
    let text =
        str::from_utf8(bytes).map_err(|error| refuse(error.valid_up_to(), "is not valid UTF-8"))?;
    match text.find('\0') {
        Some(offset) => Err(refuse(offset, "holds a NUL character")),
        None => Ok(text),
    }
}

/// The text after its byte order mark, if it has one.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
