//! Whether the system lets this program run code that it has generated.
//!
//! Linux and Windows refuse to make memory executable, which `native_code` sees and gives up on.
//! macOS agrees, and then kills a hardened program at its first step into that memory.
#![allow(unsafe_code)]

/// The status bit of a program with Apple's hardened runtime, which notarising requires.
const HARDENED: u32 = 0x1_0000;

/// Either lets a hardened program run unsigned code. `allow-jit` covers only another kind of memory.
const ENTITLEMENTS: [&str; 2] = [
    "com.apple.security.cs.allow-unsigned-executable-memory",
    "com.apple.security.cs.disable-executable-page-protection",
];

pub fn is_granted() -> bool {
    signature().is_some_and(|(status, entitlements)| allows(status, &entitlements))
}

/// `entitlements` is a property list in XML.
fn allows(status: u32, entitlements: &str) -> bool {
    let list: String = entitlements.split_whitespace().collect();
    let is_true = |name: &&str| list.contains(&format!("<key>{name}</key><true/>"));
    status & HARDENED == 0 || ENTITLEMENTS.iter().any(is_true)
}

/// The status and the entitlements of this program's signature, unless the system will not say.
#[cfg(target_os = "macos")]
fn signature() -> Option<(u32, String)> {
    const STATUS: u32 = 0;
    const ENTITLEMENTS_BLOB: u32 = 7;
    unsafe extern "C" {
        fn csops(process: i32, question: u32, answer: *mut u8, size: usize) -> i32;
    }
    let ask = |question, answer: &mut [u8]| {
        // SAFETY: it writes no more than the answer's size.
        unsafe {
            csops(std::process::id().cast_signed(), question, answer.as_mut_ptr(), answer.len())
                == 0
        }
    };
    let (mut status, mut blob) = ([0; 4], vec![0; 1 << 16]);
    // If this fails the list stays empty, and grants nothing.
    ask(ENTITLEMENTS_BLOB, &mut blob);
    ask(STATUS, &mut status)
        .then(|| (u32::from_ne_bytes(status), String::from_utf8_lossy(&blob).into_owned()))
}

/// Phones are treated as hardened. iOS kills generated code, and older versions of Android kill a
/// program for the system call that Cranelift makes on Arm to publish it.
#[cfg(not(target_os = "macos"))]
fn signature() -> Option<(u32, String)> {
    cfg!(not(any(target_vendor = "apple", target_os = "android"))).then(Default::default)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hardened_program_needs_the_entitlement_to_be_true() {
        let list =
            |name: &str, value| format!("<dict>\n\t<key>{name}</key>\n\t<{value}/>\n</dict>");
        assert!(allows(0x2000_0201, ""));
        assert!(allows(HARDENED, &list(ENTITLEMENTS[0], "true")));
        assert!(!allows(HARDENED, &list(ENTITLEMENTS[0], "false")));
        assert!(!allows(HARDENED, &list("com.apple.security.cs.allow-jit", "true")));
        assert!(!allows(HARDENED | 1, ""));
    }
}
