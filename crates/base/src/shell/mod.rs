//! The one shell reader: [`parse`] turns a line into a small tree, made from tree-sitter's.
//!
//! The gate reads an agent's commands with it, and the scan reads the project's scripts.

mod here_string;
pub mod powershell;
mod statements;
mod words;

use std::ops::Range;
use std::rc::Rc;

use tree_sitter::{Node, Parser};

/// Far above any line that an agent types, heredocs included.
const MAX_BYTES: usize = 1 << 20;
const MAX_NESTING: usize = 64;
const MAX_REPLACED_HEREDOCS: usize = 8;
const SHOWN_CHARS: usize = 80;

pub type Script = Vec<Statement>;

/// Pipelines joined by `&&` and `||`.
#[derive(Debug, PartialEq)]
pub struct Statement {
    pub commands: Vec<Command>,
    pub is_background: bool,
}

/// How a command follows the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Join {
    /// Also stands before the first.
    And,
    Or,
    Pipe,
}

#[derive(Debug, PartialEq)]
pub struct Command {
    pub join: Join,
    /// On a pipeline's first command, it negates the whole pipeline.
    pub is_negated: bool,
    pub kind: Kind,
    pub redirects: Vec<Redirect>,
    /// How it starts, as it was typed and with its redirections, for messages.
    pub text: Rc<str>,
    /// Its bytes in the line, with its redirections.
    pub span: Range<usize>,
}

#[derive(Debug, PartialEq)]
pub enum Kind {
    Simple {
        assignments: Vec<(String, Word)>,
        words: Vec<Word>,
    },
    Group(Script),
    Subshell(Script),
    If {
        condition: Script,
        then: Script,
        otherwise: Script,
    },
    /// A `while` loop is one over unknown values.
    For {
        variable: String,
        values: Vec<Word>,
        body: Script,
    },
    Function {
        name: String,
        body: Rc<Script>,
    },
}

#[derive(Debug, PartialEq)]
pub enum Redirect {
    Write {
        target: Word,
        appends: bool,
    },
    Read(Word),
    /// A heredoc or a here-string.
    Text(Word),
}

pub type Word = Vec<Part>;

#[derive(Debug, PartialEq)]
pub struct Part {
    pub piece: Piece,
    pub is_quoted: bool,
    /// How an expansion is written, such as `${PORT:-80}`.
    pub written: Option<Rc<str>>,
}

#[derive(Debug, PartialEq)]
pub enum Piece {
    Text(String),
    Variable(String),
    /// `$(…)`
    Output(Script),
    /// Any other expansion, with the commands inside it.
    Unknown(Script),
}

/// `None` if the grammar rejects `source`, or it is past a limit.
pub fn parse(source: &str) -> Option<Script> {
    #[expect(clippy::redundant_closure_for_method_calls, reason = "the method is tied to one lifetime")]
    with_tree(source, 0, |source, root| source.script(root))
}

/// Enough of a command to recognise it in a message. An ellipsis shows where it goes on.
pub fn start_of(command: &str) -> Rc<str> {
    let command = command.trim();
    let start: String = command.chars().take_while(|&c| c != '\n').take(SHOWN_CHARS).collect();
    if start.len() < command.len() { start + " …" } else { start }.into()
}

fn with_tree<T>(text: &str, nesting: usize, lower: impl FnOnce(Source, Node) -> Option<T>) -> Option<T> {
    if text.len() > MAX_BYTES {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    // The grammar wants a line break after a heredoc's last line.
    let mut text = format!("{text}\n");
    for _ in 0..=MAX_REPLACED_HEREDOCS {
        let tree = parser.parse(&text, None)?;
        if !tree.root_node().has_error() {
            return lower(Source { text: &text, nesting }, tree.root_node());
        }
        text = here_string::replace_first_heredoc(&text, tree.root_node())?;
    }
    None
}

/// The text that nodes point into, and how deep in it we are.
#[derive(Clone, Copy)]
struct Source<'a> {
    text: &'a str,
    nesting: usize,
}

impl<'a> Source<'a> {
    fn of(self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn deeper(self) -> Option<Self> {
        (self.nesting < MAX_NESTING).then_some(Self { nesting: self.nesting + 1, ..self })
    }
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn field<'tree>(node: Node<'tree>, name: &str) -> Vec<Node<'tree>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}
