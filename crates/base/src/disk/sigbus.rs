//! Keeps the process alive when it reads a memory-mapped file that was truncated. Start at [`Guard`].
//!
//! The kernel answers such a read with SIGBUS, which would kill the hook. The handler maps zeros in place of
//! the file and records the fault. Any other SIGBUS goes to the previous handler.
#![expect(unsafe_code, reason = "signal handlers have no safe interface")]

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::{io, mem, ptr};

/// A handler may not lock or allocate, so the live mappings sit in a fixed table.
static SLOTS: [Slot; 256] = [const { Slot::vacant() }; 256];
static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

#[derive(Debug)]
struct Slot {
    is_taken: AtomicBool,
    /// Zero while `length` is not valid.
    start: AtomicUsize,
    length: AtomicUsize,
    has_faulted: AtomicBool,
}

impl Slot {
    const fn vacant() -> Self {
        Self {
            is_taken: AtomicBool::new(false),
            start: AtomicUsize::new(0),
            length: AtomicUsize::new(0),
            has_faulted: AtomicBool::new(false),
        }
    }

    /// The start and length of the guarded mapping, if it holds `address`.
    fn around(&self, address: usize) -> Option<(usize, usize)> {
        let (start, length) = (self.start.load(SeqCst), self.length.load(SeqCst));
        // Read again, in case another thread gave the slot to a new mapping in between.
        let is_stable = start != 0 && self.start.load(SeqCst) == start;
        (is_stable && address.wrapping_sub(start) < length).then_some((start, length))
    }
}

/// Protects one mapping from SIGBUS until the guard is dropped.
#[derive(Debug)]
pub struct Guard(&'static Slot);

impl Guard {
    /// Registers `mapping` with the handler. Fails if 256 mappings are already registered.
    pub fn over(mapping: &memmap2::Mmap) -> io::Result<Self> {
        PREVIOUS.get_or_init(install);
        let slot = SLOTS.iter().find(|slot| !slot.is_taken.swap(true, SeqCst));
        let slot = slot.ok_or_else(|| io::Error::other("too many files are mapped"))?;
        slot.has_faulted.store(false, SeqCst);
        slot.length.store(mapping.len(), SeqCst);
        slot.start.store(mapping.as_ptr().addr(), SeqCst);
        Ok(Self(slot))
    }

    /// Whether a read of the mapping has raised SIGBUS, so that it now holds zeros.
    pub fn has_faulted(&self) -> bool {
        self.0.has_faulted.load(SeqCst)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.start.store(0, SeqCst);
        self.0.is_taken.store(false, SeqCst);
    }
}

type InfoHandler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

fn install() -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the signature of SA_SIGINFO.
    unsafe {
        let (mut ours, mut previous): (libc::sigaction, libc::sigaction) = mem::zeroed();
        ours.sa_sigaction = handle as InfoHandler as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &raw const ours, &raw mut previous);
        previous
    }
}

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t` to an SA_SIGINFO handler.
    let address = unsafe { (*info).si_addr() }.addr();
    if !absorb(address) {
        pass_on(signal, info, context);
    }
}

/// Maps zeros over our mapping at `address`, so that the faulting read can be resumed.
fn absorb(address: usize) -> bool {
    SLOTS.iter().any(|slot| {
        let Some((start, length)) = slot.around(address) else { return false };
        slot.has_faulted.store(true, SeqCst);
        let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
        // SAFETY: the range is one live mapping of ours, which the interrupted thread has borrowed.
        unsafe { libc::mmap(start as *mut c_void, length, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED }
    })
}

fn pass_on(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let previous =
        PREVIOUS.get().filter(|action| ![libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction));
    // SAFETY: the previous handler is called with the signature that its flags declare, and
    // `signal` and `raise` may be called from a handler.
    unsafe {
        match previous
            .map(|action| (ptr::with_exposed_provenance::<()>(action.sa_sigaction), action.sa_flags))
        {
            Some((handler, flags)) if flags & libc::SA_SIGINFO != 0 => {
                mem::transmute::<*const (), InfoHandler>(handler)(signal, info, context);
            }
            Some((handler, _)) => mem::transmute::<*const (), extern "C" fn(c_int)>(handler)(signal),
            None => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
        }
    }
}
