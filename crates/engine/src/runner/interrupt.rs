//! Turns Ctrl-C into a flag that a run polls, so that the run can end its processes and keep its results.
//! [`watch`] installs the handler, and [`is_requested`] reads the flag.
#![expect(unsafe_code, reason = "signal handlers have no safe interface")]

use std::sync::atomic::{AtomicBool, Ordering};

use base::error::{Code, Error, Result};

static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// Whether the user asked to stop since [`watch`] was called.
pub fn is_requested() -> bool {
    IS_REQUESTED.load(Ordering::Relaxed)
}

/// Fails once the user has asked to stop, for work that has no partial result to keep.
pub fn check() -> Result<()> {
    if is_requested() {
        return Err(Error::new(Code::Interrupted, "probity-impact", "it was interrupted", "Run it again"));
    }
    Ok(())
}

/// Installs permanent handlers for SIGINT, SIGTERM and SIGHUP, so only the command line may call this. Node's
/// own handlers are not chained to, since they end the process at once.
#[cfg(unix)]
pub fn watch() {
    extern "C" fn request(_signal: libc::c_int) {
        IS_REQUESTED.store(true, Ordering::Relaxed);
    }
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler only stores to an atomic, which is safe at any moment.
        unsafe { libc::signal(signal, request as *const () as libc::sighandler_t) };
    }
}

/// Installs a permanent handler for Ctrl-C and Ctrl-Break, so only the command line may call this.
#[cfg(windows)]
pub fn watch() {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetConsoleCtrlHandler(handler: extern "system" fn(u32) -> i32, add: i32) -> i32;
    }
    extern "system" fn request(_event: u32) -> i32 {
        IS_REQUESTED.store(true, Ordering::Relaxed);
        1
    }
    // SAFETY: the handler has the documented signature, and lives as long as the process.
    unsafe { SetConsoleCtrlHandler(request, 1) };
}
