//! Parses text with tree-sitter, which recovers from errors, and converts the result to a [`Tree`] in one pass.
//! Start at [`parse`].

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, TreeCursor};

use super::grammar::Tables;
use super::tree::{self, MAX_DEPTH, Span, Tree, offset};
use super::{Dialect, Role, Slot};

/// Each macro within a macro parses the same text again.
const MAX_MACRO_DEPTH: usize = 6;
/// The time limit for parsing one file, since recovering from errors can take quadratic time.
const TIMEOUT: Duration = Duration::from_secs(10);

/// The tree of `text`, and whether it has a syntax error. `None` if parsing takes too long.
pub fn parse(path: &str, text: &str, dialect: &Dialect) -> Option<(Tree, bool)> {
    let grammar = (dialect.grammar)(path);
    let mut parser = Parser::new();
    parser.set_language(&(grammar.language)()).ok()?;
    let (tables, deadline) = (grammar.tables(dialect.roles), Instant::now() + TIMEOUT);
    let mut lowering = Lowering { text, tree: Tree::new(text), tables, parser, deadline };
    let parsed = lowering.parse(text)?;
    lowering.children(&mut parsed.walk(), Place::default(), Role::Block);
    lowering.tree.leave();
    Some((lowering.tree, parsed.root_node().has_error()))
}

struct Lowering<'t> {
    text: &'t str,
    tree: Tree,
    tables: &'static Tables,
    parser: Parser,
    deadline: Instant,
}

/// Where the next node goes.
#[derive(Clone, Copy, Default)]
struct Place {
    slot: Option<Slot>,
    depth: usize,
    macro_depth: usize,
    /// Where in the file the text that was parsed starts.
    origin: u32,
    is_omitted: bool,
}

impl<'t> Lowering<'t> {
    fn parse(&mut self, text: &str) -> Option<tree_sitter::Tree> {
        let mut progress = |_: &ParseState| {
            if Instant::now() < self.deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let mut read = |at, _| text.as_bytes().get(at..).unwrap_or_default();
        self.parser.parse_with_options(&mut read, None, Some(options))
    }

    /// Lowers the children of the cursor's node, whose role is `role`. Returns whether it has any.
    fn children(&mut self, cursor: &mut TreeCursor, mut place: Place, role: Role) -> bool {
        if !cursor.goto_first_child() {
            return false;
        }
        place.depth += 1;
        loop {
            let count = self.tree.nodes.len();
            self.node(cursor, place);
            place.is_omitted |= role == Role::Cast && self.tree.nodes.len() > count;
            if !cursor.goto_next_sibling() {
                return cursor.goto_parent();
            }
        }
    }

    fn node(&mut self, cursor: &mut TreeCursor, mut place: Place) {
        let node = cursor.node();
        let span = place.origin + offset(node.start_byte())..place.origin + offset(node.end_byte());
        if !node.is_named() {
            if !tree::is_optional(self.slice(&span)) {
                self.tree.tokens.push(span);
            }
            return;
        }
        let (role, kind) = match self.tables.kinds.get(usize::from(node.kind_id())) {
            Some((role, kind)) if place.depth < MAX_DEPTH => (*role, kind.as_str()),
            _ => (Role::Unreadable, ""),
        };
        let slot = cursor.field_id().map(|field| self.tables.slots[usize::from(field.get())]);
        place.slot = place.slot.or(slot);
        match role {
            Role::Comment => self.tree.comments.push(span),
            Role::Omitted if self.tree.current().role == Role::Text => {}
            Role::Inline | Role::Cast => drop(self.children(cursor, place, role)),
            Role::Omitted if node.child_count() > 0 => {
                self.children(cursor, Place { is_omitted: true, ..place }, role);
            }
            _ if place.is_omitted || role == Role::Omitted => self.tree.tokens.push(span),
            _ => {
                let shown = if role == Role::Tokens { Role::Arguments } else { role };
                self.tree.enter(place.slot.unwrap_or(Slot::Other), shown, kind, span.clone());
                self.inside(cursor, Place { slot: None, ..place }, role, span);
                self.tree.leave();
            }
        }
    }

    fn inside(&mut self, cursor: &mut TreeCursor, place: Place, role: Role, span: Span) {
        let is_leaf = match role {
            Role::Name | Role::Literal => true,
            Role::Unreadable if place.depth >= MAX_DEPTH => true,
            Role::Tokens => self.expand(&span, place).is_none(),
            Role::Text => {
                self.tree.tokens.push(tree::without_quotes(self.slice(&span), &span));
                let count = self.tree.tokens.len();
                self.children(cursor, place, role);
                self.tree.tokens.truncate(count);
                false
            }
            _ => !self.children(cursor, Place { is_omitted: role == Role::Type, ..place }, role),
        };
        if is_leaf {
            self.tree.tokens.push(span);
        }
    }

    /// Parses a macro's tokens as a block or as a list of expressions, keeping every byte at the same offset.
    fn expand(&mut self, span: &Span, place: Place) -> Option<()> {
        let tokens = self.slice(span).replace('$', "_");
        let is_block = tokens.starts_with('{');
        let code =
            if is_block { tokens } else { format!("[{}];", tokens.get(1..tokens.len().checked_sub(1)?)?) };
        let Some(parsed) = (place.macro_depth < MAX_MACRO_DEPTH).then(|| self.parse(&code)).flatten() else {
            self.tree.enter(Slot::Other, Role::Unreadable, "", span.clone());
            self.tree.leave();
            return None;
        };
        let mut cursor = parsed.walk();
        if !is_block && !parsed.root_node().has_error() {
            // Past the statement, to the list.
            cursor.goto_first_child();
            cursor.goto_first_child();
        }
        let place = Place { origin: span.start, macro_depth: place.macro_depth + 1, ..place };
        self.children(&mut cursor, place, Role::Arguments);
        Some(())
    }

    fn slice(&self, span: &Span) -> &'t str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }
}
