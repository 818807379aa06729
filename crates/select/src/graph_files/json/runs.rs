//! Parses one JSON array in parallel, without knowing where its records start. Start at [`read`].
//!
//! Workers guess at record boundaries and parse the "run" of records between two guesses. A run that starts
//! at a true boundary and parses as whole records also ends at one. So [`Chain`], which merges the results in
//! order, accepts a run only if it starts where the previous one ended, and reads any gap record by record. A
//! bad guess costs only time.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, mpsc};

use memchr::memmem::Finder;

use super::tape::Parser;
use super::text::{Next, Text};
use super::{Fault, Items};

/// A guess is trusted if this many records follow it: an array inside a record tends to end sooner.
const WITNESSES: usize = 3;
const WITNESS_BYTES: usize = 16 << 10;
const GUESSES_PER_WINDOW: usize = 64;
/// A run that spans more windows than this is left for the chain to read sequentially.
const WINDOWS_PER_RUN: usize = 64;
/// Workers this many windows ahead wait for the chain, which bounds their memory.
const MAX_LEAD: usize = 128;
/// Releasing memory pages interrupts every core, so it is done in large steps.
const RELEASE_BYTES: usize = 4 << 20;
const FINISHED: usize = usize::MAX;

/// Digests the bytes between two guesses, if they are a valid run.
pub trait OfGuess<T>: Fn(&mut Parser, &[u8]) -> Option<T> + Sync {}
impl<T, F: Fn(&mut Parser, &[u8]) -> Option<T> + Sync> OfGuess<T> for F {}

/// Reads the array that opens at `at`, and returns the offset of its end. `digest` takes the records that were
/// found without guessing, and must give what `of_guess` would.
pub fn read<T: Send>(
    text: Text,
    parser: &mut Parser,
    at: usize,
    (digest, of_guess): (&(impl Fn(Items) -> T + Sync), &impl OfGuess<T>),
    merge: impl FnMut(T) + Send,
) -> Result<usize, Fault> {
    let mut chain = Chain { text, digest, merge, next: Ok(text.enter(at, b']')), seam: 0..0, released: at };
    // A short array ends here and starts no thread. For a long one, this finds the seam between records.
    chain.step_to(text.skip_space(at + 1) + text.run_bytes, parser);
    if let Ok(Next::Item(_)) = chain.next {
        let seam = Finder::new(&text.bytes[chain.seam.clone()]);
        parse_in_parallel(&Windows { text, origin: chain.seam.start, seam }, &mut chain, of_guess, parser);
    }
    chain.step_to(usize::MAX, parser);
    match chain.next? {
        Next::End(end) => Ok(end),
        Next::Item(_) => unreachable!("stepping stops only at the end of the array or at a fault"),
    }
}

/// Workers take windows in turn. Whichever finds the chain free extends it, so none waits for another.
fn parse_in_parallel<T: Send, D: Fn(Items) -> T + Sync, M: FnMut(T) + Send>(
    windows: &Windows,
    chain: &mut Chain<D, M>,
    of_guess: &impl OfGuess<T>,
    parser: &mut Parser,
) {
    let (claimed, chained) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let (sender, receiver) = mpsc::channel();
    let shared = Mutex::new((chain, receiver, BTreeMap::new()));
    let extend = |(chain, receiver, waiting): &mut (&mut Chain<D, M>, mpsc::Receiver<_>, BTreeMap<_, _>),
                  parser: &mut Parser| {
        waiting.extend(receiver.try_iter());
        let mut index = chained.load(Relaxed);
        while let Some(run) = waiting.remove(&index) {
            chain.offer(windows.start(index), run, parser);
            index = if matches!(chain.next, Ok(Next::Item(_))) { index + 1 } else { FINISHED };
            chained.store(index, Relaxed);
        }
    };
    let work = |parser: &mut Parser| loop {
        let index = claimed.fetch_add(1, Relaxed);
        if windows.start(index) >= windows.text.bytes.len() || chained.load(Relaxed) == FINISHED {
            break;
        }
        // The receiver outlives every worker.
        let _ = sender.send((index, windows.run(index, parser, of_guess)));
        let is_far_ahead = index.saturating_sub(chained.load(Relaxed)) > MAX_LEAD;
        if let Some(mut shared) = if is_far_ahead { shared.lock().ok() } else { shared.try_lock().ok() } {
            extend(&mut shared, parser);
        }
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..rayon::current_num_threads() {
            scope.spawn(|_| work(&mut Parser::default()));
        }
        work(parser);
    });
    extend(&mut shared.lock().unwrap_or_else(PoisonError::into_inner), parser);
}

/// The records between two guesses.
struct Run<T> {
    start: usize,
    /// Where the record after its last one starts.
    next: usize,
    digest: T,
}

/// The rest of the text in equal windows. A run goes from one window's guess to the next guess.
struct Windows<'a> {
    text: Text<'a>,
    origin: usize,
    /// Finds the seam: the bytes from the end of one record to the start of the next, such as `},{`. In an
    /// indented file this distinguishes the array's own records from nested ones.
    seam: Finder<'a>,
}

impl Windows<'_> {
    fn start(&self, index: usize) -> usize {
        self.origin + index * self.text.run_bytes
    }

    fn run<T>(&self, index: usize, parser: &mut Parser, of_guess: &impl OfGuess<T>) -> Option<Run<T>> {
        let start = self.guess(index)?.end;
        let gap = (1..=WINDOWS_PER_RUN).find_map(|ahead| self.guess(index + ahead))?;
        let digest = of_guess(parser, self.text.bytes.get(start..gap.start)?)?;
        Some(Run { start, next: gap.end, digest })
    }

    /// The first likely gap between two records in a window.
    fn guess(&self, index: usize) -> Option<Range<usize>> {
        let (start, overlap) = (self.start(index), self.seam.needle().len() - 1);
        (self.seam.find_iter(self.text.window(start, self.text.run_bytes + overlap)))
            .take(GUESSES_PER_WINDOW)
            .map(|found| start + found + 1..start + found + overlap)
            .find(|gap| self.has_witnesses(gap.end))
    }

    fn has_witnesses(&self, mut at: usize) -> bool {
        for _ in 0..WITNESSES {
            match self
                .text
                .value_end_within(at, WITNESS_BYTES)
                .and_then(|end| self.text.after_item(end, b']'))
            {
                Ok(Next::Item(next)) => at = next,
                outcome => return matches!(outcome, Err(Fault::TooLarge(_))),
            }
        }
        true
    }
}

/// The start of the array, as far as its record boundaries are confirmed and its results are merged.
struct Chain<'a, D, M> {
    text: Text<'a>,
    digest: &'a D,
    merge: M,
    next: Result<Next, Fault>,
    /// The last seam that was stepped over.
    seam: Range<usize>,
    released: usize,
}

impl<T, D: Fn(Items) -> T, M: FnMut(T)> Chain<'_, D, M> {
    /// Catches up with a window, and takes its run if that proves to start at a boundary.
    fn offer(&mut self, window: usize, run: Option<Run<T>>, parser: &mut Parser) {
        self.step_to(run.as_ref().map_or(window, |run| run.start), parser);
        if let Some(run) = run
            && matches!(self.next, Ok(Next::Item(at)) if at == run.start)
        {
            (self.merge)(run.digest);
            self.next = Ok(Next::Item(run.next));
            self.release(run.next);
        }
    }

    /// Reads every record that starts before `goal`, without guessing.
    fn step_to(&mut self, goal: usize, parser: &mut Parser) {
        while let Ok(Next::Item(start)) = self.next
            && start < goal
        {
            self.next = self.step(start, goal.min(start + self.text.run_bytes), parser);
        }
    }

    fn step(&mut self, start: usize, goal: usize, parser: &mut Parser) -> Result<Next, Fault> {
        let mut at = start;
        loop {
            let end = self.text.value_end(at)?;
            let next = self.text.after_item(end, b']')?;
            if let Next::Item(following) = next {
                self.text.byte(following).ok_or(Fault::Truncated)?;
                (at, self.seam) = (following, end - 1..following + 1);
                if following < goal {
                    continue;
                }
            }
            (self.merge)(parser.tape.parse_valid(self.text.bytes, start..end, self.digest)?);
            self.release(end);
            return Ok(next);
        }
    }

    fn release(&mut self, end: usize) {
        if end - self.released >= RELEASE_BYTES {
            (self.text.release)(self.released..end);
            self.released = end;
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn guesses_leave_no_gaps_in_a_regular_file_however_it_is_indented() {
        let records = vec![json!({ "id": "a \"},{\" b", "members": [{ "id": 1 }, { "id": 2 }] }); 500];
        let compact = serde_json::to_string(&records).unwrap();
        let indented = serde_json::to_string_pretty(&records).unwrap();
        let layouts = [
            (compact.replace(',', ", "), "}, {"),
            (compact, "},{"),
            (indented.replace('\n', "\r\n"), "},\r\n  {"),
            (indented, "},\n  {"),
        ];
        for (json, seam) in layouts {
            let text = Text::new(json.as_bytes(), &|_| ()).in_runs_of(1000);
            let windows = Windows { text, origin: 0, seam: Finder::new(seam) };
            let parse = |parser: &mut Parser, run: &[u8]| parser.tape.parse(run, |_| ()).ok();
            let run = |index| windows.run(index, &mut Parser::default(), &parse).unwrap();
            assert!((0..20).all(|index| run(index).next == run(index + 1).start), "{seam:?}");
        }
    }
}
