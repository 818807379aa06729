//! Ties each function of a source file to the functions of the generated script that hold its code. There may be
//! several, as when an `async` function is compiled to a generator in a wrapper. Start at [`Ties::find`].

use std::ops::Range;

use base64::Engine;
use oxc_sourcemap::SourceMap;

use super::generated::Generated;
use super::positions::{Lines, Nesting, offset};

const BYTE_ORDER_MARK: char = '\u{feff}';
/// How the wrappers start and end that runners put on a script's first line. Source maps know nothing of them.
const WRAPPERS: [(&str, &str); 3] = [
    ("'use strict';async (", "=>{{"),
    ("({\"Object.<anonymous>\":function(", "){"),
    ("(function (exports, ", ") { "),
];

/// For each body of the source, the generated functions that hold its code, or `None` if that is unknown.
pub struct Ties(Vec<Option<Vec<usize>>>);

/// What a source map says of one body, without the functions within it.
#[derive(Clone, Default)]
struct Evidence {
    /// The generated functions that its code is in. `None` stands for the script's top level.
    holders: Vec<Option<usize>>,
    /// How many more of its words are where the map says than are not.
    words: i32,
    /// The same for its other characters.
    signs: i32,
}

impl Ties {
    /// Matches the `bodies` of `source` with the script `code`. `None` if nothing shows how one became the other.
    pub fn find(code: &str, generated: &Generated, source: &str, bodies: &[Range<u32>]) -> Option<Self> {
        if bodies.is_empty() {
            return Some(Self(Vec::new()));
        }
        let bare = source.trim_start_matches(BYTE_ORDER_MARK);
        let (skipped, wrapper) = (source.len() - bare.len(), wrapper_length(code));
        let unwrapped = code[wrapper..].trim_start_matches(BYTE_ORDER_MARK);
        if is_in_place(bare, unwrapped) {
            let place = |at: u32| (at + offset(code.len() - unwrapped.len())).checked_sub(offset(skipped));
            let tie = |body: &Range<u32>| Some(vec![generated.around(place(body.start)?)?]);
            return Some(Self(bodies.iter().map(tie).collect()));
        }
        let json = inline_map(code)?;
        let map = SourceMap::from_json_string(&json).ok()?;
        let (source_id, has_mark) = source_in(&map, bare)?;
        let source_lines = Lines::new(source, if has_mark { 0 } else { skipped });
        let (code_lines, nesting) = (Lines::new(code, wrapper), Nesting::new(bodies));
        let mut evidence = vec![Evidence::default(); bodies.len()];
        for token in map.get_tokens().filter(|token| token.get_source_id() == Some(source_id)) {
            let from = source_lines.to_bytes(token.get_src_line(), token.get_src_col());
            let to = code_lines.to_bytes(token.get_dst_line(), token.get_dst_col());
            let Some((from, to)) = from.zip(to) else { continue };
            if let Some(body) = nesting.innermost(from) {
                let text_at =
                    |text: &'_ str, at: u32| text.is_char_boundary(at as usize).then_some(at as usize);
                let (from_at, to_at) = text_at(source, from).zip(text_at(code, to))?;
                evidence[body].add(&source[from_at..], &code[to_at..], generated.around(to));
            }
        }
        Some(Self(evidence.into_iter().map(Evidence::conclude).collect()))
    }

    /// For each body, whether it may have run, given which of the generated functions `ran`.
    pub fn entered(&self, ran: &[bool]) -> Vec<bool> {
        let has_run = |holders: &Vec<usize>| holders.iter().any(|&function| ran[function]);
        self.0.iter().map(|holders| holders.as_ref().is_none_or(has_run)).collect()
    }
}

impl Evidence {
    /// Notes that the map takes the start of `source` to the start of `code`, which lies in `holder`.
    fn add(&mut self, source: &str, code: &str, holder: Option<usize>) {
        // Tools map what closes a statement to wherever they last were, which may be in a function that it holds.
        if code.starts_with(|first: char| first.is_whitespace() || ";,)]}".contains(first)) {
            return;
        }
        if !self.holders.contains(&holder) {
            self.holders.push(holder);
        }
        let vote = |agrees: bool| if agrees { 1 } else { -1 };
        let word = word_at(source);
        if word.is_empty() {
            let sign =
                |text: &str| text.chars().next().map(|first| if "'`".contains(first) { '"' } else { first });
            self.signs += vote(sign(source) == sign(code));
        } else {
            self.words += vote(has_word(code, word));
        }
    }

    /// A map is wrong if a step of the build moved code and did not say so. The words then do not match.
    fn conclude(self) -> Option<Vec<usize>> {
        let is_trusted = self.words > 0 || self.words == 0 && self.signs > 0;
        self.holders.into_iter().collect::<Option<_>>().filter(|_| is_trusted)
    }
}

/// The name, keyword or number that `text` starts with.
fn word_at(text: &str) -> &str {
    let is_part = |character: char| character.is_alphanumeric() || "_$".contains(character);
    &text[..text.find(|character| !is_part(character)).unwrap_or(text.len())]
}

/// Whether `code` starts with `word`, or with what compilers make of it: `(0, _shop.fee)` of an imported `fee`,
/// `fee2` of one that hides another, `"div"` of a tag, or `void 0` of `undefined`.
fn has_word(code: &str, word: &str) -> bool {
    let code = code.strip_prefix("(0,").unwrap_or(code).trim_start_matches([' ', '"']);
    let first = word_at(code);
    let member = code[first.len()..].strip_prefix('.').map(word_at);
    first.strip_prefix(word).is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()))
        || member == Some(word)
        || (word, first) == ("undefined", "void")
}

fn wrapper_length(code: &str) -> usize {
    let wrapper = WRAPPERS.iter().find(|(start, _)| code.starts_with(start));
    let first_line = code.lines().next().unwrap_or_default();
    wrapper.and_then(|(_, end)| Some(first_line.find(end)? + end.len())).unwrap_or(0)
}

/// Whether all of `source` is at the same place in `code`, but for what was blanked out. That is what Node does
/// with types, which may take a semicolon or move a bracket, and what runners do with a `#!` line.
fn is_in_place(source: &str, code: &str) -> bool {
    let is_kept = |(from, to): (u8, u8)| from == to || !to.is_ascii_graphic() || b";()".contains(&to);
    code.len() >= source.len() && source.bytes().zip(code.bytes()).all(is_kept)
}

/// The JSON of the source map in the last comment of `code` that holds one.
fn inline_map(code: &str) -> Option<String> {
    let (_, address) = code.rsplit_once("//# sourceMappingURL=data:application/json")?;
    let (_, encoded) = address.lines().next()?.split_once("base64,")?;
    String::from_utf8(base64::engine::general_purpose::STANDARD.decode(encoded.trim_end()).ok()?).ok()
}

/// Which of the map's sources is `text`, and whether the map counts a byte order mark ahead of it. A map that
/// leaves out the texts must have just one.
fn source_in(map: &SourceMap, text: &str) -> Option<(u32, bool)> {
    if map.get_source_contents().all(|content| content.is_none()) {
        return (map.get_sources().len() == 1).then_some((0, false));
    }
    map.get_source_contents().zip(0..).find_map(|(content, id)| {
        let bare = content?.trim_start_matches(BYTE_ORDER_MARK);
        bare.lines().eq(text.lines()).then_some((id, content?.starts_with(BYTE_ORDER_MARK)))
    })
}
