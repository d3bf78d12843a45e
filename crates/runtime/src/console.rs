//! Where scripts' output goes, and the errors that have no caller to go to.

use std::cell::RefCell;
use std::io::Write;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use crate::Error;

pub trait Console: Send + Sync {
    /// Text for standard output, with its own line ends.
    fn print(&self, text: &str);

    /// Text for standard error.
    fn print_error(&self, text: &str);

    /// The failure of a task that nothing awaited, or of a defer that ran during unwinding.
    fn report(&self, error: &Error) {
        self.print_error(&format!("{error:#}\n"));
    }
}

struct Terminal;

// A closed pipe is no fault of the script's.
impl Console for Terminal {
    fn print(&self, text: &str) {
        let _ = std::io::stdout().write_all(text.as_bytes());
    }

    fn print_error(&self, text: &str) {
        let _ = std::io::stdout().flush();
        let _ = std::io::stderr().write_all(text.as_bytes());
    }
}

static PROCESS: RwLock<Option<Arc<dyn Console>>> = RwLock::new(None);

thread_local! {
    static OVERRIDE: RefCell<Option<Arc<dyn Console>>> = const { RefCell::new(None) };
}

/// Sets the console of every thread. `None` is the process's own standard streams.
pub fn set_console(console: Option<Arc<dyn Console>>) {
    *PROCESS.write() = console;
}

/// Uses a console on this thread while `body` runs.
pub fn with_console<T>(console: Arc<dyn Console>, body: impl FnOnce() -> T) -> T {
    struct Restore(Option<Arc<dyn Console>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            OVERRIDE.set(self.0.take());
        }
    }
    let _restore = Restore(OVERRIDE.replace(Some(console)));
    body()
}

/// Runs `body`, and gives all that it wrote to either stream on this thread.
pub fn capture_output<T>(body: impl FnOnce() -> T) -> (T, String) {
    #[derive(Default)]
    struct Capture(Mutex<String>);
    impl Console for Capture {
        fn print(&self, text: &str) {
            self.0.lock().push_str(text);
        }

        fn print_error(&self, text: &str) {
            self.print(text);
        }
    }
    let capture = Arc::new(Capture::default());
    let result = with_console(capture.clone(), body);
    (result, std::mem::take(&mut capture.0.lock()))
}

fn use_console(action: impl FnOnce(&dyn Console)) {
    let local = OVERRIDE.try_with(|console| console.borrow().clone()).ok().flatten();
    let chosen = local.or_else(|| PROCESS.read().clone());
    action(chosen.as_deref().unwrap_or(&Terminal));
}

pub fn print(text: &str) {
    use_console(|console| console.print(text));
}

pub fn print_error(text: &str) {
    use_console(|console| console.print_error(text));
}

pub fn report(error: &Error) {
    use_console(|console| console.report(error));
}
