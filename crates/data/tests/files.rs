//! The form of a `defformat`'s files, without an engine.

use turmeric_data::file::{self, Refusal, Spec};
use turmeric_data::{Data, json};

const TEXT: &str =
    "{\n\t\"format\": \"save\",\n\t\"version\": 3,\n\t\"data\": {\n\t\t\"name\": \"Ørn\"\n\t}\n}\n";
const DATA: &str = r#"{"name":"Ørn"}"#;

fn spec(is_binary: bool) -> Spec {
    let extensions = vec!["save".into()];
    Spec { extensions, version: 3, oldest: 2, is_binary, keeps_backup: true, size_limit: 1000 }
}

fn written(spec: &Spec) -> Vec<u8> {
    file::write(json::parse(DATA).unwrap(), spec).unwrap()
}

fn opened(bytes: &[u8]) -> Result<String, Refusal> {
    file::open(bytes, &spec(false)).map(|contents| json::print(&contents.data).unwrap())
}

#[test]
fn either_form_reads_back() {
    assert_eq!(written(&spec(false)), TEXT.as_bytes());
    assert!(written(&spec(true)).starts_with(b"\x89TUR\r\n\x1a\n\x01"));
    let from_windows = format!("\u{feff}{}", TEXT.trim().replace('\n', "\r\n"));
    for bytes in [TEXT.into(), written(&spec(true)), from_windows.into_bytes()] {
        assert_eq!(opened(&bytes).as_deref(), Ok(DATA));
    }
}

#[test]
fn a_damaged_binary_file_is_never_misread() {
    let whole = written(&spec(true));
    for length in 0..whole.len() {
        assert!(matches!(opened(&whole[..length]), Err(Refusal::Damaged(_))), "{length} bytes");
    }
    for bit in 0..8 * whole.len() {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(opened(&bytes).ok().is_none_or(|data| data == DATA), "bit {bit}");
    }
    assert!(opened(&whole.repeat(2)).is_err());
}

#[test]
fn a_newer_file_is_known_even_when_cut_short() {
    let later = |is_binary| written(&Spec { version: 4, ..spec(is_binary) });
    let sorted = br#"{"data": [{"version": 1}], "format": "save", "version": 4.0}"#;
    let cut = [false, true].map(later).map(|bytes| bytes[..bytes.len() - 5].to_vec());
    let others = [sorted.to_vec(), b"\x89TUR\r\n\x1a\n\x02".to_vec()];
    for bytes in [[false, true].map(later), cut, others].concat() {
        assert!(matches!(opened(&bytes), Err(Refusal::OtherVersion(_))));
        assert!(file::check_not_newer(&bytes, 3, 1000).is_err());
    }
    assert_eq!(file::check_not_newer(&later(true), 4, 1000), Ok(()));
}

#[test]
fn a_fault_of_the_envelope_has_its_line() {
    for (part, other, line, cause) in [
        ("\"save\"", "\"map\"", 2, "its format is \"map\""),
        ("3,", "1,", 3, "reads none before 2"),
        ("3,", "0,", 3, "expected a whole number"),
        ("3,", "3,\n\"version\": 2,", 4, "given twice"),
        ("3,", "3,\n\"note\": 2,", 4, "unknown key \"note\""),
        ("\"version\": 3,", "", 1, "it has no \"version\""),
    ] {
        let refusal = opened(TEXT.replace(part, other).as_bytes()).unwrap_err();
        let (Refusal::Damaged(flaw) | Refusal::OtherFormat(flaw) | Refusal::OtherVersion(flaw)) =
            refusal;
        assert!(flaw.line() == Some(line) && flaw.to_string().contains(cause), "{flaw:?}");
    }
}

#[test]
fn the_limit_holds_for_the_unpacked_text() {
    let long = Data::text("x".repeat(1000));
    assert!(file::write(long.clone(), &spec(true)).is_err());
    let packed = file::write(long, &Spec { size_limit: 2000, ..spec(true) }).unwrap();
    assert!(packed.len() < 100 && matches!(opened(&packed), Err(Refusal::Damaged(_))));
}
