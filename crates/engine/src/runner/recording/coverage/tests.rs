//! Tests of matching scripts with their sources. In a source, `«` and `»` enclose each body. In a script, they
//! enclose what V8 says has run, and `^` marks each place that a source map ties to the next `^` of the source.

use std::ops::Range;

use base64::Engine;
use oxc_sourcemap::{SourceMap, Token};

use super::Script;

/// A text without its marks, and where they were, in bytes.
#[derive(Default)]
struct Marked {
    text: String,
    ranges: Vec<Range<usize>>,
    places: Vec<usize>,
}

impl Marked {
    fn new(marked: &str) -> Self {
        let (mut found, mut open) = (Self::default(), Vec::new());
        for character in marked.chars() {
            let at = found.text.len();
            match character {
                '«' => {
                    open.push(found.ranges.len());
                    found.ranges.push(at..at);
                }
                '»' => found.ranges[open.pop().unwrap()].end = at,
                '^' => found.places.push(at),
                _ => found.text.push(character),
            }
        }
        found
    }

    fn units(&self, bytes: Range<usize>) -> u32 {
        self.text[bytes].encode_utf16().count().try_into().unwrap()
    }

    fn line_and_column(&self, at: usize) -> (u32, u32) {
        let before = &self.text[..at];
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        (before.matches('\n').count().try_into().unwrap(), self.units(start..at))
    }
}

/// The comment that holds a map from the places of `code` to those of `source`.
fn map_comment(source: &Marked, code: &Marked, content: &str) -> String {
    assert_eq!(source.places.len(), code.places.len());
    let tokens = source.places.iter().zip(&code.places).map(|(&from, &to)| {
        let (from, to) = (source.line_and_column(from), code.line_and_column(to));
        Token::new(to.0, to.1, from.0, from.1, Some(0), None)
    });
    let (sources, contents) = (vec![Some("fee.ts".into())], vec![Some(content.into())]);
    let map = SourceMap::new(None, Vec::new(), None, sources, contents, tokens.collect(), None);
    let encoded = base64::engine::general_purpose::STANDARD.encode(map.to_json_string());
    format!("\n//# sourceMappingURL=data:application/json;charset=utf-8;base64,{encoded}")
}

/// Which bodies of `source` count as entered, if the script is `code` between `prefix` and `suffix`.
fn entered_in(
    source: &str,
    (prefix, code, suffix): (&str, &str, &str),
    content: Option<&str>,
) -> Option<Vec<bool>> {
    let (source, inner) = (Marked::new(source), Marked::new(code));
    let content = content.unwrap_or(&source.text);
    let comment = if inner.places.is_empty() { String::new() } else { map_comment(&source, &inner, content) };
    let code = Marked::new(&format!("{prefix}{code}{comment}{suffix}"));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("text"), &code.text).unwrap();
    let ran = code.ranges.iter().map(|range| (code.units(0..range.start), code.units(0..range.end)));
    let script = Script { file: "fee.ts".into(), text: "text".into(), ran: ran.collect() };
    let body = |range: &Range<usize>| range.start.try_into().unwrap()..range.end.try_into().unwrap();
    let bodies: Vec<_> = source.ranges.iter().map(body).collect();
    Script::entered(&[&script], folder.path(), &source.text, &bodies).remove(0)
}

fn entered(source: &str, code: &str) -> Option<Vec<bool>> {
    entered_in(source, ("", code, ""), None)
}

#[test]
fn a_file_that_runs_as_it_is_needs_no_map() {
    let source = "let a = () => «1»\nfunction b() «{ return () => «2» }»\nlet c = () => «3»";
    let code = "«let a = () => 1\n«function b() { return () => 2 }»\nlet c = () => 3»";
    assert_eq!(entered(source, code), Some(vec![false, true, false, false]));
}

#[test]
fn arrows_that_end_together_are_told_apart() {
    let source = ";a => «b => «c»»";
    assert_eq!(entered(source, ";«a => b => c»"), Some(vec![true, false]));
    assert_eq!(entered(source, ";a => «b => c»"), Some(vec![false, true]));
}

#[test]
fn an_arrow_may_have_its_expression_in_brackets() {
    let source = ";() => («{}»); () => («{}»)";
    assert_eq!(entered(source, ";«() => ({})»; () => ({})"), Some(vec![true, false]));
}

#[test]
fn a_function_among_the_parameters_is_not_its_owner() {
    let source = ";function a(b = () => «1») «{}»";
    assert_eq!(entered(source, ";«function a(b = () => 1) {}»"), Some(vec![false, true]));
}

#[test]
fn the_code_of_a_field_counts_for_the_function_around_its_class() {
    let source = ";() => «class { a = fee() }»";
    assert_eq!(entered(source, ";() => class { «»a = fee() }"), Some(vec![true]));
}

#[test]
fn offsets_count_utf16_units_after_a_byte_order_mark() {
    let source = "\u{feff}#!/bin/node\r\n'😀é'; () => «'😀'»; () => «2»";
    assert_eq!(entered(source, "#!/bin/node\r\n'😀é'; () => '😀'; «() => 2»"), Some(vec![false, true]));
}

#[test]
fn types_may_be_blanked_out() {
    let source = ";(n: number) => «{}»; (n: string) => «{}»";
    let code = ";(n        ) => {}; «(n        ) => {}»\n\n//# sourceURL=fee.ts";
    assert_eq!(entered(source, code), Some(vec![false, true]));
}

#[test]
fn a_map_does_not_count_the_wrapper_on_the_first_line() {
    let source = "export const a = () => «^fee(^'😀', ^n)», b = () => «^tax»";
    let code = "const a = «() => ^(0,__import__.fee)(^\"😀\", ^n)», b = () => ^__import__.tax";
    let script = ("'use strict';«async (__import__)=>{{", code, "\n}}»");
    assert_eq!(entered_in(source, script, None), Some(vec![true, false]));
}

#[test]
fn a_body_that_was_split_is_entered_if_any_part_ran() {
    let source = "export async function a() «^{ ^await ^fee() }»";
    let split = |wrapper: &str, generator: &str| {
        let code = format!(";{wrapper}\nfunction _a() {{ return run({generator}) }}");
        entered(source, &code)
    };
    let (wrapper, generator) = ("function a() ^{ return _a() }", "function* () { ^yield ^fee() }");
    assert_eq!(split(wrapper, generator), Some(vec![false]));
    assert_eq!(split(&format!("«{wrapper}»"), generator), Some(vec![true]));
    assert_eq!(split(wrapper, &format!("«{generator}»")), Some(vec![true]));
}

#[test]
fn a_body_that_was_inlined_or_dropped_counts_as_entered() {
    let source = "export const a = () => «^fee()», b = () => «tax()»";
    assert_eq!(entered(source, "^fee()"), Some(vec![true, true]));
}

#[test]
fn a_map_whose_words_do_not_match_is_not_believed() {
    let source = "export function a() «{ ^fee() }»\nexport function b() «{ ^tax() }»";
    assert_eq!(
        entered(source, ";function b() { ^tax() }\n«function a() { ^fee() }»"),
        Some(vec![true, true])
    );
}

#[test]
fn a_script_that_cannot_be_matched_gives_no_answer() {
    let (source, code) = ("export const a = () => «^fee()»", "const a = () => ^fee()");
    assert_eq!(entered(source, code), Some(vec![false]));
    assert_eq!(entered(source, "const a = () => fee()"), None, "it has no map");
    assert_eq!(entered_in(source, ("", code, ""), Some("another text")), None);
    assert_eq!(entered(source, "const «a = ()» => ^fee()"), None, "V8 ran another text");
    assert_eq!(entered(source, "const a = () => ^fee("), None, "it is not JavaScript");
}
