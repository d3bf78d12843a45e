//! Any bytes are a note or are refused, and a note survives being saved and loaded again.
#![no_main]

// Their crates link Godot, which these two files do not need.
#[path = "../../crates/rfnote/src/layout.rs"]
mod layout;
#[path = "../../crates/formats/src/utf8.rs"]
mod utf8;

fn decode(bytes: &[u8]) -> Result<String, String> {
    Ok(layout::note_in(utf8::without_bom(utf8::decode(bytes)?))?.into_owned())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.len() as u64 <= layout::MAX_FILE_SIZE
        && let Ok(note) = decode(bytes)
    {
        let saved = layout::file_of(&note);
        assert!(!note.contains('\0') && saved.len() <= bytes.len());
        assert_eq!(decode(saved.as_bytes()), Ok(note));
    }
    if let Ok(note) = utf8::decode(bytes) {
        assert_eq!(decode(layout::file_of(note).as_bytes()).as_deref(), Ok(note));
    }
});
