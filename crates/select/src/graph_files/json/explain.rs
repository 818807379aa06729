//! [`Fault::explain`] turns a fault into an error for the user, with a line and column.

use base::error::{Code, Error};

use super::Text;
use super::fault::{Fault, MAX_DEPTH, MAX_VALUE_MIB};

const REBUILD: &str = "Build the graph again";
const CONFLICT_MARKERS: [&[u8]; 4] = [b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>"];
const EXCERPT_BYTES: usize = 24;
const COUNTING_BYTES: usize = 8 << 20;

impl Fault {
    /// The error for the user, about the file called `name`.
    pub fn explain(self, text: Text, name: &str) -> Error {
        let error = |code, problem: &str, at, remedy| {
            Error::new(code, name, format!("{problem} at {}", position(text, at)), remedy)
        };
        let too_much =
            |problem: String, at| error(Code::LimitExceeded, &problem, at, "Check what wrote the file");
        let invalid = |problem, at, remedy| error(Code::GraphInvalid, problem, at, remedy);
        let end = text.bytes.len();
        match self {
            Self::Syntax(at, reason) => {
                let (problem, remedy) = diagnose(text, at, &reason);
                error(Code::GraphInvalid, &problem, at, remedy)
            }
            Self::Truncated if text.start() == end => invalid("the file is empty: it ends", end, REBUILD),
            Self::Truncated => invalid("the file is truncated: the JSON breaks off", end, REBUILD),
            Self::NotUtf8(at) => invalid("the text is not UTF-8", at, "Save the file as UTF-8"),
            Self::TooDeep(at) => too_much(format!("nesting goes deeper than {MAX_DEPTH} levels"), at),
            Self::TooLarge(at) => too_much(format!("a single value is larger than {MAX_VALUE_MIB} MiB"), at),
            Self::Limit(problem) => Error::new(Code::LimitExceeded, name, problem, REBUILD),
            Self::Shape(reason) => Error::new(
                Code::GraphUnrecognised,
                name,
                format!("the JSON at {} is not a dependency graph: {reason}", position(text, text.start())),
                "Use the output of Graphify, NetworkX (node-link), madge, dependency-cruiser or Nx",
            ),
        }
    }
}

/// The problem and the remedy, for the usual ways in which a file stops being JSON.
fn diagnose(text: Text, at: usize, reason: &str) -> (String, &'static str) {
    let found = text.window(at, EXCERPT_BYTES);
    let head = text.window(text.start(), EXCERPT_BYTES);
    if head.starts_with(b"version https://git-lfs") {
        ("the file is a Git LFS pointer, with no JSON".to_owned(), "Run `git lfs pull`")
    } else if CONFLICT_MARKERS.iter().any(|marker| found.starts_with(marker)) {
        ("the file has merge conflict markers".to_owned(), "Build the graph again instead of merging it")
    } else if head.iter().take(2).any(|&byte| byte == 0) {
        ("the file is binary, or UTF-16 with no byte order mark,".to_owned(), "Save it as JSON in UTF-8")
    } else {
        let found = String::from_utf8_lossy(found);
        (
            format!("the JSON is invalid ({reason}, found {:?})", found.lines().next().unwrap_or_default()),
            REBUILD,
        )
    }
}

/// Formats the offset `at` for a message. Lines and columns count from 1, offsets from 0. Columns count
/// bytes.
fn position(text: Text, at: usize) -> String {
    let (mut line, mut line_start) = (1, 0);
    for start in (0..at).step_by(COUNTING_BYTES) {
        let piece = text.window(start, COUNTING_BYTES.min(at - start));
        line += memchr::memchr_iter(b'\n', piece).count();
        line_start = memchr::memrchr(b'\n', piece).map_or(line_start, |end| start + end + 1);
        (text.release)(start..start + piece.len());
    }
    format!("line {line}, column {} (byte {at})", at - line_start + 1)
}
