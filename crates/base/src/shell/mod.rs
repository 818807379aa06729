//! Parses Bash. [`parse`] turns a command line into a [`Script`], a simplified form of tree-sitter's tree.
//! The rules use it for an agent's commands, and the scan for the project's scripts.
//!
//! `statements` and `words` convert tree-sitter's nodes, `here_string` works around the grammar's trouble
//! with heredocs, and [`powershell`] translates PowerShell to Bash.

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

/// A list of statements, in the order in which they run.
pub type Script = Vec<Statement>;

/// Pipelines joined by `&&` and `||`.
#[derive(Debug, PartialEq)]
pub struct Statement {
    /// The commands of all the pipelines, in order. Each says how it is joined to the one before.
    pub commands: Vec<Command>,
    /// Whether the statement ends with `&`.
    pub is_background: bool,
}

/// How a command follows the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Join {
    /// `&&`: the command runs if the previous one succeeded. A statement's first command also has this join.
    And,
    /// `||`: the command runs if the previous one failed.
    Or,
    /// `|` or `|&`: the command reads the previous one's output.
    Pipe,
}

/// One simple or compound command, with its redirections.
#[derive(Debug, PartialEq)]
pub struct Command {
    /// The operator before the command.
    pub join: Join,
    /// Whether `!` precedes the command. On a pipeline's first command, it negates the whole pipeline.
    pub is_negated: bool,
    /// The kind of command, with its contents.
    pub kind: Kind,
    /// The redirections, in order. Those that only duplicate or close a file descriptor are left out.
    pub redirects: Vec<Redirect>,
    /// The start of the command as it was typed, including its redirections, for messages.
    pub text: Rc<str>,
    /// The byte range of the command and its redirections in the text that [`parse_with_text`] returns, which
    /// may differ from the source. It is meaningless for a command that is substituted into a heredoc.
    pub span: Range<usize>,
}

/// The kinds of [`Command`].
#[derive(Debug, PartialEq)]
pub enum Kind {
    /// A program or builtin with its arguments, or only assignments. `[[ … ]]` becomes a call of `test`.
    Simple {
        /// The `NAME=value` assignments before the command's name.
        assignments: Vec<(String, Word)>,
        /// The command's name and then its arguments. It is empty if there is no name.
        words: Vec<Word>,
    },
    /// `{ …; }`, which runs in the current shell. A `case` becomes a group with an `if` for each arm.
    Group(Script),
    /// `( … )`, which runs in a subshell.
    Subshell(Script),
    /// An `if` statement.
    If {
        /// The commands whose exit status chooses the branch.
        condition: Script,
        /// The branch that runs if the condition succeeds.
        then: Script,
        /// The `else` branch, which may be empty. An `elif` becomes a nested `if` here.
        otherwise: Script,
    },
    /// A loop. `while`, `until` and any `for` without `in` become a loop over one unknown word.
    For {
        /// The name of the loop variable, or empty if there is none.
        variable: String,
        /// The words after `in`.
        values: Vec<Word>,
        /// The loop's body. For `while` and `until`, it is an `if` on the loop's condition.
        body: Script,
    },
    /// A function definition.
    Function {
        /// The function's name.
        name: String,
        /// The commands that run when the function is called.
        body: Rc<Script>,
    },
}

/// A redirection of a command's input or output.
#[derive(Debug, PartialEq)]
pub enum Redirect {
    /// Output goes to a file, as with `>`, `>>` or `2>`.
    Write {
        /// The file that is written.
        target: Word,
        /// Whether the output is appended, as with `>>`.
        appends: bool,
    },
    /// Input comes from this file, as with `<`.
    Read(Word),
    /// Input is this text, from a heredoc or a here-string.
    Text(Word),
}

/// One shell word before expansion, as a list of parts. For example, `a"$b"` has text and a variable.
pub type Word = Vec<Part>;

/// A part of a [`Word`], with its quoting.
#[derive(Debug, PartialEq)]
pub struct Part {
    /// The text or expansion.
    pub piece: Piece,
    /// Whether the part is exempt from word splitting and globbing: quoted, escaped or an assigned value.
    pub is_quoted: bool,
    /// The source text of an expansion, such as `${PORT:-80}`, or `None` if the part was not written as one.
    pub written: Option<Rc<str>>,
}

/// The content of a [`Part`]: literal text or an expansion.
#[derive(Debug, PartialEq)]
pub enum Piece {
    /// Literal text, with its quotes and escapes removed.
    Text(String),
    /// The value of the variable with this name, as in `$NAME` or `${NAME}`.
    Variable(String),
    /// The output of a command substitution, as in `$(…)`.
    Output(Script),
    /// Any other expansion, with the commands inside it.
    Unknown(Script),
}

/// Parses `source` as Bash. Returns `None` if its syntax is invalid or unsupported, or if it exceeds the
/// limit on size or nesting.
pub fn parse(source: &str) -> Option<Script> {
    #[expect(clippy::redundant_closure_for_method_calls, reason = "the method is tied to one lifetime")]
    with_tree(source, 0, |source, root| source.script(root))
}

/// Like [`parse`], but also returns the text that each [`Command::span`] points into. That text means the
/// same as `source`, but may have a here-string in place of a heredoc.
pub fn parse_with_text(source: &str) -> Option<(Script, String)> {
    with_tree(source, 0, |source, root| Some((source.script(root)?, source.text.into())))
}

/// Shortens a command to the start of its first line, for messages. An ellipsis marks a cut.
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

/// The text that tree-sitter's nodes point into, and the current nesting depth.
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
