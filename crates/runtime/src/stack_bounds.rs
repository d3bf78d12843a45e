//! Asks the operating system how far this thread's machine stack reaches.
#![allow(unsafe_code)]

/// What is assumed to be left where the system does not say.
///
/// That includes the web, where a second stack, which cannot be measured, fills first. By the time
/// that entries are refused it holds up to 400 KiB, and on a browser's smaller threads it has 500.
const ASSUMED_BYTES: usize = 448 << 10;

/// An address near the top of the machine stack, which grows down.
#[inline(always)]
pub(crate) fn position() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

/// The lowest address of the stack.
pub(crate) fn lowest() -> usize {
    let here = position();
    from_system().filter(|&low| low < here).unwrap_or(here.saturating_sub(ASSUMED_BYTES))
}

#[cfg(any(target_os = "linux", target_os = "android"))]
fn from_system() -> Option<usize> {
    let mut attributes = std::mem::MaybeUninit::uninit();
    let (mut low, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are used only once initialised, and are then destroyed.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        let status = libc::pthread_attr_getstack(attributes.as_ptr(), &mut low, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        (status == 0).then(|| low.addr())
    }
}

#[cfg(target_vendor = "apple")]
fn from_system() -> Option<usize> {
    // SAFETY: both calls only read the current thread's description.
    unsafe {
        let thread = libc::pthread_self();
        libc::pthread_get_stackaddr_np(thread)
            .addr()
            .checked_sub(libc::pthread_get_stacksize_np(thread))
    }
}

#[cfg(windows)]
fn from_system() -> Option<usize> {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetCurrentThreadStackLimits(low: &mut usize, high: &mut usize);
    }
    let (mut low, mut high) = (0, 0);
    GetCurrentThreadStackLimits(&mut low, &mut high);
    Some(low)
}

#[cfg(not(any(target_os = "linux", target_os = "android", target_vendor = "apple", windows)))]
fn from_system() -> Option<usize> {
    None
}
