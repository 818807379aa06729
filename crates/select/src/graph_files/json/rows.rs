//! Reduces records to the few keys that a reader wants, without a tape where that is possible. Start at
//! [`Parser::rows`].
//!
//! `simd_json` first checks the strings and lists where each token starts, and then builds the tape, which takes
//! twice as long. Nearly all records of a large graph have no escape, and only plain values under the wanted
//! keys, so their fields can be cut straight from that list. The other records go on to the tape. So do nested
//! values that nobody wants, since they must still be valid.

use simd_json::{Node, StaticNode};

use super::tape::Parser;
use super::value::{Items, Value};

/// What a record holds under one key.
#[derive(Clone, Copy)]
pub enum Field<'a> {
    Absent,
    Text(&'a str),
    /// Anything but a string.
    Other(Value<'a>),
}

/// The wanted fields of one record. Of two equal keys, the last counts.
pub type Row<'a, const N: usize> = [Field<'a>; N];

/// Gives the place in a row of each key that is wanted.
pub trait Columns: Fn(&[u8]) -> Option<usize> + Sync {}
impl<F: Fn(&[u8]) -> Option<usize> + Sync> Columns for F {}

/// The columns for `keys`, in their order.
#[inline]
pub fn column<const N: usize>(keys: [&str; N], key: &[u8]) -> Option<usize> {
    keys.iter().position(|wanted| wanted.as_bytes() == key)
}

impl<'a> Field<'a> {
    /// The string, or `None` if the field has another type.
    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Whether the field is `true`.
    #[inline]
    pub fn is_true(self) -> bool {
        matches!(self, Self::Other(value) if value.as_bool() == Some(true))
    }

    /// Whether the record lacks the field, or has `null` there.
    #[inline]
    pub fn is_empty(self) -> bool {
        matches!(self, Self::Absent) || matches!(self, Self::Other(value) if value.is_null())
    }

    /// See [`Value::identity`]. An absent field has none.
    #[inline]
    pub fn identity(self) -> Option<std::borrow::Cow<'a, str>> {
        match self {
            Self::Absent => None,
            Self::Text(text) => Some(Value::identity_of(text)),
            Self::Other(value) => Some(value.identity()),
        }
    }
}

/// The rows of parsed `records`. One that is no object has no fields.
pub fn of_items<'a, const N: usize>(records: Items<'a>, columns: &impl Columns) -> Vec<Row<'a, N>> {
    let row = |record: Value<'a>| {
        let mut row = [Field::Absent; N];
        for (key, value) in record.members().into_iter().flatten() {
            if let Some(column) = columns(key.as_bytes()) {
                row[column] = value.as_str().map_or(Field::Other(value), Field::Text);
            }
        }
        row
    };
    records.map(row).collect()
}

impl Parser {
    /// Passes the rows of `run` to `read`. Returns `None` if the bytes are not a valid run.
    pub fn rows<const N: usize, T>(
        &mut self,
        run: &[u8],
        columns: &impl Columns,
        read: impl FnOnce(&[Row<N>]) -> T,
    ) -> Option<T> {
        let (text, mut tokens) = self.tokenizer.tokens(run)?;
        // A flat record has four tokens for each of its keys, which are seldom fewer than four.
        let (mut rows, mut others) = (Vec::with_capacity(tokens.len() / 16), Others::default());
        let backslash_from =
            |at: usize| memchr::memchr(b'\\', &text.as_bytes()[at..]).map_or(usize::MAX, |it| at + it);
        let mut backslash = backslash_from(0);
        // Each record is followed by a comma.
        while let [start, ..] = *tokens {
            rows.push([Field::Absent; N]);
            let is_before_escape =
                |rest: &&[u32]| rest.first().is_some_and(|&end| (end as usize) < backslash);
            let flat =
                cut_flat(text, tokens, columns, rows.last_mut()?, &mut others).filter(is_before_escape);
            let rest = if let Some(rest) = flat { rest } else { skip_value(text, tokens)? };
            let (&end, after) = rest.split_first().filter(|(end, _)| byte(text, **end) == b',')?;
            if flat.is_none() {
                others.add(Some(rows.len() - 1), &[token(text, start, end)]);
                backslash = if backslash < end as usize { backslash_from(end as usize) } else { backslash };
            }
            tokens = after;
        }
        let Some((_comma, run)) = others.run.split_last() else { return Some(read(&rows)) };
        let complete = |records: Items| {
            let mut rows = rows;
            (records.len() == others.places.len()).then(|| {
                for (place, row) in others.places.iter().zip(of_items(records, columns)) {
                    if let Some(place) = *place {
                        rows[place] = row;
                    }
                }
                read(&rows)
            })
        };
        self.tape.parse(run, complete).ok()?
    }
}

/// What is left for the tape.
#[derive(Default)]
struct Others {
    /// The values, each followed by a comma.
    run: Vec<u8>,
    /// For each that is a whole record, the index of its row.
    places: Vec<Option<usize>>,
}

impl Others {
    fn add(&mut self, place: Option<usize>, parts: &[&[u8]]) {
        for part in parts {
            self.run.extend_from_slice(part);
        }
        self.run.push(b',');
        self.places.push(place);
    }
}

#[inline]
fn byte(text: &str, at: u32) -> u8 {
    text.as_bytes()[at as usize]
}

/// Fills `row` from the record that `tokens` start with, and returns the tokens after it. It is `None` unless the
/// record is a valid object of strings, words, plain numbers and unwanted nested values. Those are added to
/// `others` unchecked, and escapes are not looked for.
#[inline]
fn cut_flat<'a, 't, const N: usize>(
    text: &'a str,
    tokens: &'t [u32],
    columns: &impl Columns,
    row: &mut Row<'a, N>,
    others: &mut Others,
) -> Option<&'t [u32]> {
    let (_, mut rest) = tokens.split_first().filter(|(open, _)| byte(text, **open) == b'{')?;
    loop {
        let (&[key, colon, value, mut end], mut after) = rest.split_first_chunk()?;
        // A space before the colon is so rare that the tape may have it.
        let [b'"', key @ .., b'"', b':'] = text.as_bytes().get(key as usize..=colon as usize)? else {
            return None;
        };
        let column = columns(key);
        match (token(text, value, end), column) {
            ([b'"', .., b'"'], None) => {}
            ([b'"', inside @ .., b'"'], Some(column)) => {
                row[column] = Field::Text(text.get(value as usize + 1..value as usize + 1 + inside.len())?);
            }
            ([b'{' | b'['], None) => {
                (end, after) =
                    skip_value(text, &rest[2..])?.split_first().map(|(end, after)| (*end, after))?;
                // The brackets keep it as deep as it is in its record.
                others.add(None, &[b"[", token(text, value, end), b"]"]);
            }
            (other, None) if is_plain_number(other) || word(other).is_some() => {}
            (other, _) => row[column?] = Field::Other(word(other)?),
        }
        match byte(text, end) {
            b',' => rest = after,
            b'}' => return Some(after),
            _ => return None,
        }
    }
}

fn word(token: &[u8]) -> Option<Value<'static>> {
    Some(Value::of_tape(match token {
        b"true" => &[Node::Static(StaticNode::Bool(true))],
        b"false" => &[Node::Static(StaticNode::Bool(false))],
        b"null" => &[Node::Static(StaticNode::Null)],
        _ => return None,
    }))
}

/// The token at `start`, without the space before the `next`.
#[inline]
fn token(text: &str, start: u32, next: u32) -> &[u8] {
    let mut token = &text.as_bytes()[start as usize..next as usize];
    // Most tokens end with a quote, which one comparison tells.
    while let [before @ .., last @ ..=b' '] = token
        && matches!(last, b' ' | b'\t' | b'\n' | b'\r')
    {
        token = before;
    }
    token
}

/// Whether `token` is a valid number with no sign and no exponent.
#[inline]
fn is_plain_number(token: &[u8]) -> bool {
    let digits = token.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match token.split_at(digits) {
        ([] | [b'0', _, ..], _) => false,
        (_, [b'.', fraction @ ..]) => !fraction.is_empty() && fraction.iter().all(u8::is_ascii_digit),
        (_, rest) => rest.is_empty(),
    }
}

/// The tokens from the first comma or closing bracket that is in no other bracket. What comes before it is not checked.
fn skip_value<'t>(text: &str, tokens: &'t [u32]) -> Option<&'t [u32]> {
    let mut depth = 0_usize;
    for (at, &token) in tokens.iter().enumerate() {
        match byte(text, token) {
            b'{' | b'[' => depth += 1,
            b',' | b'}' | b']' if depth == 0 => return Some(&tokens[at..]),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    None
}
