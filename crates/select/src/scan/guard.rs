//! Keeps recursive parsers from overflowing the stack, which would kill the process. [`guarded`] estimates
//! from a text's tokens how much stack it can need, and runs the parser on a stack of at least that size.

use std::panic::{self, AssertUnwindSafe};
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// The largest file that is scanned. Larger source files are probably generated, and may depend on anything.
pub const MAX_FILE_BYTES: u64 = 16 << 20;
/// Some parsers backtrack at each level, so this bounds time as well as stack.
const MAX_BRACKET_DEPTH: usize = 1000;
/// The most stack that one token can cost, as in `!!!!x` or `a + a + a`, with room to spare.
const STACK_PER_TOKEN: usize = if cfg!(debug_assertions) { 16 << 10 } else { 2 << 10 };
const STACK_PER_BRACKET: usize = 8 * STACK_PER_TOKEN;
/// The stack size of the pool's threads. A stack only takes address space until it is used.
const POOL_STACK: usize = 256 << 20;
const MAX_STACK: usize = 16 * POOL_STACK;

static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().stack_size(POOL_STACK).build().ok());

/// Runs `work` on threads whose stacks are deep enough for [`guarded`] to parse most files in place.
pub fn on_deep_stacks<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Runs `parse`, which reads `text` recursively, on a stack that `text` cannot overflow. `None` if
/// `text` is past the limits or `parse` panics. Syntax trees must be dropped inside `parse`.
pub fn guarded<T: Send>(text: &str, parse: impl FnOnce() -> Option<T> + Send) -> Option<T> {
    let stack = stack_needed(text)?;
    let is_on_pool = || POOL.as_ref().is_some_and(|pool| pool.current_thread_index().is_some());
    if stack < POOL_STACK / 2 && is_on_pool() {
        return panic::catch_unwind(AssertUnwindSafe(parse)).ok()?;
    }
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, parse).ok()?.join().ok()?
    })
}

fn stack_needed(text: &str) -> Option<usize> {
    const BASE: usize = 1 << 20;
    let (mut tokens, mut depth, mut deepest, mut in_word) = (0, 0_usize, 0, false);
    for byte in text.bytes() {
        let is_word = byte.is_ascii_alphanumeric() || byte == b'_';
        tokens += usize::from(if is_word { !in_word } else { !byte.is_ascii_whitespace() });
        in_word = is_word;
        depth = (depth + usize::from(matches!(byte, b'(' | b'[' | b'{')))
            .saturating_sub(usize::from(matches!(byte, b')' | b']' | b'}')));
        deepest = deepest.max(depth);
    }
    let stack = BASE + tokens * STACK_PER_TOKEN + deepest * STACK_PER_BRACKET;
    (deepest <= MAX_BRACKET_DEPTH && stack <= MAX_STACK).then_some(stack)
}
