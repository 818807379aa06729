//! Parses text with tree-sitter, and converts the result to this crate's common syntax tree in one pass.
//! Start at [`parse`], which returns a [`File`].

use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use select::scan::Lines;
use tree_sitter::{ParseOptions, ParseState, Parser, Tree, TreeCursor};

use super::grammar::Tables;
use super::{Dialect, File, Role, Slot, Stored};

/// Deeper code is [`Role::Unreadable`], which bounds the recursion of everything that reads the tree.
const MAX_DEPTH: usize = 400;
/// Each macro within a macro parses the same text again.
const MAX_MACRO_DEPTH: usize = 6;
/// The time limit for parsing one file, since recovering from errors can take quadratic time.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Parses `text`. `None` if that takes too long.
pub fn parse(path: &str, text: &str, dialect: &'static Dialect) -> Option<File> {
    let grammar = (dialect.grammar)(path);
    let mut parser = Parser::new();
    parser.set_language(&(grammar.language)()).ok()?;
    let file = File {
        path: path.to_owned(),
        dialect,
        has_syntax_error: false,
        text: text.to_owned(),
        grammar,
        nodes: Vec::with_capacity(text.len() / 8),
        tokens: Vec::with_capacity(text.len() / 8),
        comments: Vec::new(),
        lines: Lines::of(text),
        scope: OnceLock::new(),
    };
    let mut lowering =
        Lowering { file, tables: grammar.tables(dialect.roles), parser, deadline: Instant::now() + TIMEOUT };
    let tree = lowering.parse(text)?;
    let root = lowering.open(Role::Block, 0, 0..offset(text.len()), Place::default());
    lowering.children(&mut tree.walk(), Place::default(), Role::Block, &mut 0);
    lowering.close(root);
    lowering.file.has_syntax_error = tree.root_node().has_error() && !(dialect.is_valid)(path, text);
    Some(lowering.file)
}

struct Lowering {
    file: File,
    tables: &'static Tables,
    parser: Parser,
    deadline: Instant,
}

/// Where the next node goes.
#[derive(Clone, Copy, Default)]
struct Place {
    parent: u32,
    previous: u32,
    slot: Option<Slot>,
    depth: usize,
    macro_depth: usize,
    /// Where in the file the text that was parsed starts.
    origin: u32,
    is_omitted: bool,
}

impl Lowering {
    fn parse(&mut self, text: &str) -> Option<Tree> {
        let mut progress = |_: &ParseState| {
            if Instant::now() < self.deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let mut read = |at, _| text.as_bytes().get(at..).unwrap_or_default();
        self.parser.parse_with_options(&mut read, None, Some(options))
    }

    /// Lowers the children of the cursor's node, whose role is `role`. `last` is the newest sibling.
    fn children(&mut self, cursor: &mut TreeCursor, mut place: Place, role: Role, last: &mut u32) -> bool {
        if !cursor.goto_first_child() {
            return false;
        }
        place.depth += 1;
        loop {
            let count = self.file.nodes.len();
            self.node(cursor, place, last);
            place.is_omitted |= role == Role::Cast && self.file.nodes.len() > count;
            if !cursor.goto_next_sibling() {
                return cursor.goto_parent();
            }
        }
    }

    fn node(&mut self, cursor: &mut TreeCursor, mut place: Place, last: &mut u32) {
        let node = cursor.node();
        let span = place.origin + offset(node.start_byte())..place.origin + offset(node.end_byte());
        if !node.is_named() {
            if !matches!(self.file.slice(&span), "" | "," | ";" | "(" | ")" | "\"" | "'" | "\n") {
                self.file.tokens.push(span);
            }
            return;
        }
        let kind = node.kind_id();
        let known = self.tables.kinds.get(usize::from(kind)).filter(|_| place.depth < MAX_DEPTH);
        let role = known.map_or(Role::Unreadable, |&(role, _)| role);
        let slot = cursor.field_id().map(|field| self.tables.slots[usize::from(field.get())]);
        place.slot = place.slot.or(slot);
        place.previous = *last;
        match role {
            Role::Comment => self.file.comments.push(span),
            Role::Omitted if self.file.nodes[place.parent as usize].role == Role::Text => {}
            Role::Inline | Role::Cast => drop(self.children(cursor, place, role, last)),
            Role::Omitted if node.child_count() > 0 => {
                self.children(cursor, Place { is_omitted: true, ..place }, role, last);
            }
            _ if place.is_omitted || role == Role::Omitted => self.file.tokens.push(span),
            _ => {
                let shown = if role == Role::Tokens { Role::Arguments } else { role };
                *last = self.open(shown, kind, span.clone(), place);
                self.inside(cursor, Place { parent: *last, slot: None, ..place }, role, span);
                self.close(*last);
            }
        }
    }

    fn inside(&mut self, cursor: &mut TreeCursor, place: Place, role: Role, span: Range<u32>) {
        let is_leaf = match role {
            Role::Name | Role::Literal => true,
            Role::Unreadable if place.depth >= MAX_DEPTH => true,
            Role::Tokens => self.expand(&span, place).is_none(),
            Role::Text => {
                let quote = u32::from(self.file.slice(&span).starts_with(['"', '\'']));
                self.file.tokens.push(span.start + quote..span.end - quote);
                let count = self.file.tokens.len();
                self.children(cursor, place, role, &mut 0);
                self.file.tokens.truncate(count);
                false
            }
            _ => !self.children(cursor, Place { is_omitted: role == Role::Type, ..place }, role, &mut 0),
        };
        if is_leaf {
            self.file.tokens.push(span);
        }
    }

    /// Parses a macro's tokens as a block or as a list of expressions, keeping every byte at the same offset.
    fn expand(&mut self, span: &Range<u32>, place: Place) -> Option<()> {
        let tokens = self.file.slice(span).replace('$', "_");
        let is_block = tokens.starts_with('{');
        let code =
            if is_block { tokens } else { format!("[{}];", tokens.get(1..tokens.len().checked_sub(1)?)?) };
        let Some(tree) = (place.macro_depth < MAX_MACRO_DEPTH).then(|| self.parse(&code)).flatten() else {
            let unreadable =
                self.open(Role::Unreadable, u16::MAX, span.clone(), Place { previous: 0, ..place });
            self.close(unreadable);
            return None;
        };
        let mut cursor = tree.walk();
        if !is_block && !tree.root_node().has_error() {
            // Past the statement, to the list.
            cursor.goto_first_child();
            cursor.goto_first_child();
        }
        let place = Place { origin: span.start, macro_depth: place.macro_depth + 1, ..place };
        self.children(&mut cursor, place, Role::Arguments, &mut 0);
        Some(())
    }

    fn open(&mut self, role: Role, kind: u16, span: Range<u32>, place: Place) -> u32 {
        let Place { parent, previous, .. } = place;
        let slot = place.slot.unwrap_or(Slot::Other);
        let Range { start, end } = span;
        self.file.nodes.push(Stored { role, slot, kind, start, end, parent, previous, after: 0 });
        offset(self.file.nodes.len() - 1)
    }

    fn close(&mut self, id: u32) {
        self.file.nodes[id as usize].after = offset(self.file.nodes.len());
    }
}

fn offset(index: usize) -> u32 {
    u32::try_from(index).expect("larger files are refused")
}
