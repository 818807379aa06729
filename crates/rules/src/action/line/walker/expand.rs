//! Expands parsed words into arguments as the shell would: variables, substitutions, braces and globs. A part
//! whose value cannot be known becomes a hole, the placeholder character [`HOLE`] or [`HOLES`]. Start at
//! `Walker::arguments`.

use std::path::Path;

use base::shell::{Part, Piece, Script};
use globset::GlobBuilder;

use super::Walker;
use crate::action::line::Act;
use crate::action::line::flow::{Shell, State};
use crate::action::line::holes::{HOLE, HOLES};

const MAX_BRACE_WORDS: usize = 256;

/// An argument during expansion: each character, and whether it is quoted.
type Field = Vec<(char, bool)>;

impl Walker {
    /// Expands `word` into arguments. The steps of its command substitutions are added to `state`.
    pub(super) fn arguments(&mut self, word: &[Part], state: &mut State) -> Vec<String> {
        let (mut fields, mut current) = (Vec::new(), None::<Field>);
        for (position, Part { piece, is_quoted, .. }) in word.iter().enumerate() {
            if let (Piece::Variable(name), Some(given), true) = (piece, &state.shell.arguments, is_quoted)
                && name == "@"
            {
                // The empty text next to `$@` inside the quotes does not become an argument.
                current.take_if(|field| field.is_empty());
                fields.extend(current.take().into_iter().chain(given.iter().map(|text| field(text, true))));
                if word[position + 1..].iter().all(|part| part.piece == Piece::Text(String::new())) {
                    break;
                }
                continue;
            }
            let value = self.value(&word[position], position == 0, state);
            if *is_quoted || matches!(piece, Piece::Text(_)) {
                current.get_or_insert_default().extend(field(&value, *is_quoted));
                continue;
            }
            for character in value.replace(HOLE, &HOLES.to_string()).chars() {
                if character.is_ascii_whitespace() {
                    fields.extend(current.take());
                } else {
                    current.get_or_insert_default().push((character, false));
                }
            }
        }
        let fields: Vec<_> = fields.into_iter().chain(current).flat_map(braces).collect();
        let write = state.steps.iter().rfind(|step| matches!(step.act, Act::Write { .. } | Act::Glob));
        if let Some(write) =
            write.filter(|step| step.act != Act::Glob && fields.iter().any(|it| is_pattern(it)))
        {
            *state = state.clone().after(&write.text, Act::Glob);
        }
        fields.iter().flat_map(|field| globbed(field, &state.shell)).collect()
    }

    /// Expands a word that the shell does not split, such as a variable's value or a heredoc.
    pub(super) fn text(&mut self, word: &[Part], state: &mut State) -> String {
        word.iter().enumerate().map(|(position, part)| self.value(part, position == 0, state)).collect()
    }

    fn value(&mut self, part: &Part, is_first: bool, state: &mut State) -> String {
        match &part.piece {
            Piece::Text(text) => match text.strip_prefix('~').filter(|_| is_first && !part.is_quoted) {
                Some(rest) if rest.is_empty() || rest.starts_with('/') => state.shell.variable("HOME") + rest,
                Some(_) => HOLE.into(),
                None => text.clone(),
            },
            Piece::Variable(name) => state.shell.variable(name),
            Piece::Output(script) => self
                .substitute(script, state)
                .map_or(HOLE.into(), |output| output.trim_end_matches('\n').into()),
            Piece::Unknown(script) => {
                self.substitute(script, state);
                HOLE.into()
            }
        }
    }

    fn substitute(&mut self, script: &Script, state: &mut State) -> Option<String> {
        let text = &script.first()?.commands.first()?.text;
        // Bash does not pass `set -e` on to a substitution.
        self.condition_depth += 1;
        let mut flow = self.subshell(state.clone(), |walker, state| walker.script(script, state, None));
        self.condition_depth -= 1;
        let output = flow.output.take();
        *state = match <[State; 1]>::try_from(flow.states()) {
            Ok([only]) => only,
            Err(_) => state.clone().after(text, Act::Unclear),
        };
        output
    }
}

fn field(text: &str, is_quoted: bool) -> Field {
    text.chars().map(|character| (character, is_quoted)).collect()
}

/// Expands `a{b,c}`, innermost first.
fn braces(field: Field) -> Vec<Field> {
    let (mut done, mut pending) = (Vec::new(), vec![field]);
    while let Some(field) = pending.pop() {
        let Some((open, close)) = first_list(&field) else {
            done.push(field);
            continue;
        };
        for choice in field[open + 1..close].split(|&character| character == (',', false)).rev() {
            pending.push([&field[..open], choice, &field[close + 1..]].concat());
            if done.len() + pending.len() > MAX_BRACE_WORDS {
                return vec![vec![(HOLES, true)]];
            }
        }
    }
    done
}

fn first_list(field: &Field) -> Option<(usize, usize)> {
    let (mut open, mut has_comma) = (None, false);
    for (position, character) in field.iter().enumerate() {
        match character {
            ('{', false) => (open, has_comma) = (Some(position), false),
            (',', false) => has_comma = true,
            ('}', false) if has_comma && open.is_some() => return open.zip(Some(position)),
            ('}', false) => open = None,
            _ => {}
        }
    }
    None
}

fn is_pattern(field: &[(char, bool)]) -> bool {
    field.iter().any(|character| matches!(character, ('*' | '?' | '[', false)))
}

/// The files that `field` matches, or its own text if none does. Leaving the pattern to git would match more,
/// since git's `*` crosses folders.
fn globbed(field: &Field, shell: &Shell) -> Vec<String> {
    let text = |field: &[(char, bool)]| field.iter().map(|&(character, _)| character).collect::<String>();
    if !is_pattern(field) {
        return vec![text(field)];
    }
    let mut found = vec![String::new()];
    for segment in field.split_inclusive(|&(character, _)| character == '/') {
        let extend = |start: &String| {
            let names = if is_pattern(segment) {
                matching(segment, shell.path(start).as_deref())
            } else {
                vec![text(segment)]
            };
            names.into_iter().map(|name| format!("{start}{name}")).collect::<Vec<_>>()
        };
        found = found.iter().flat_map(extend).collect();
    }
    found.retain(|path| shell.path(path).is_some_and(|path| path.symlink_metadata().is_ok()));
    found.sort();
    if found.is_empty() { vec![text(field)] } else { found }
}

/// The names in `folder` that one segment matches, with the slash that may end it.
fn matching(segment: &[(char, bool)], folder: Option<&Path>) -> Vec<String> {
    let slash = if matches!(segment.last(), Some(('/', _))) { "/" } else { "" };
    let escape = |&(character, is_quoted): &(char, bool)| {
        if is_quoted || matches!(character, '{' | '}') {
            globset::escape(&character.to_string())
        } else {
            character.into()
        }
    };
    let pattern: String = segment[..segment.len() - slash.len()].iter().map(escape).collect();
    let Ok(glob) = GlobBuilder::new(&pattern).build().map(|glob| glob.compile_matcher()) else {
        return Vec::new();
    };
    let entries = folder.and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let names = entries
        .filter(|entry| slash.is_empty() || entry.path().is_dir())
        .filter_map(|entry| entry.file_name().into_string().ok());
    names
        .filter(|name| glob.is_match(name) && (pattern.starts_with('.') || !name.starts_with('.')))
        .map(|name| name + slash)
        .collect()
}
