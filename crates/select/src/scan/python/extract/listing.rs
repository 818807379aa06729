//! Records the calls that list a folder, or that pass one to a function or program which may.

use ruff_python_ast::{Expr, ExprCall, Operator};
use ruff_text_size::{Ranged, TextSize};

use super::value::{Known, Value, anchor, text_of};
use super::{Extractor, last_name};
use crate::scan::{Base, PathLiteral};

const STARTERS: &[&str] = &[
    "run",
    "call",
    "check_call",
    "check_output",
    "Popen",
    "system",
    "popen",
    "getoutput",
    "getstatusoutput",
];
/// These only look at a path, and never into the folder.
const NOT_LISTERS: &[&str] = &[
    "str", "Path", "PurePath", "print", "open", "len", "repr", "chdir", "dirname", "abspath", "realpath",
    "join",
];
/// How deep an expression is looked into.
const MAX_DEPTH: usize = 8;

impl<'a> Extractor<'a> {
    /// Records what `call`, a call of `function` on `owner`, does with a folder.
    pub(super) fn note_listing(&mut self, function: &str, owner: Option<&'a Expr>, call: &'a ExprCall) {
        let (first, at) = (call.arguments.args.first(), call.start());
        let is_of_module = owner.is_none_or(|owner| matches!(last_name(owner), "os" | "glob" | "shutil"));
        let peek = |expression: Option<&'a Expr>| self.peek(expression?, MAX_DEPTH);
        let (folder, is_deep) = match function {
            "walk" | "fwalk" | "copytree" if is_of_module && !self.may_be_own(function, owner) => {
                (peek(first), true)
            }
            "listdir" | "scandir" if is_of_module => {
                (peek(first).or(first.is_none().then(|| Value::path("."))), false)
            }
            "glob" | "iglob" if is_of_module => match call.arguments.find_keyword("root_dir") {
                Some(root) => (Value::join(&[peek(Some(&root.value)), peek(first)]), true),
                None => (peek(first), true),
            },
            "glob" | "rglob" => {
                let pattern = peek(first);
                let is_deep = function == "rglob" || text_of(pattern.as_ref()).starts_with("**");
                (peek(owner).and_then(|start| Value::join(&[Some(start), pattern])), is_deep)
            }
            "iterdir" | "walk" if first.is_none() => (peek(owner), function == "walk"),
            _ if STARTERS.contains(&function) => {
                return first.into_iter().for_each(|it| self.note_command(it));
            }
            _ => {
                let passed = peek(first.filter(|_| owner.is_none() && !NOT_LISTERS.contains(&function)));
                let is_path = |value: &Value| value.is_path || value.text == ".";
                let literal = passed.filter(is_path).and_then(|value| self.folder_literal(&value.text, at));
                return literal.into_iter().for_each(|literal| self.notes.facts.folders.passes(literal));
            }
        };
        let text = text_of(folder.as_ref());
        let is_unknown = text == "*" || text.starts_with("*/");
        let literal = self.folder_literal(text, at);
        if is_unknown || literal.is_some() {
            self.notes.facts.folders.lists(literal, is_deep);
        }
    }

    /// Whether a call of the bare name `function` is not one of the standard library, as a tree's `walk` is not.
    fn may_be_own(&self, function: &str, owner: Option<&Expr>) -> bool {
        let module = self.imported.get(function).map(|&(at, _)| &*self.notes.facts.imports[at].module);
        owner.is_none() && !matches!(module, Some("os" | "shutil"))
    }

    fn note_command(&mut self, command: &'a Expr) {
        let parts = match command {
            Expr::List(list) => &list.elts[..],
            Expr::Tuple(tuple) => &tuple.elts,
            Expr::Call(call) if last_name(&call.func) == "split" => {
                match (&*call.arguments.args, &*call.func) {
                    ([], Expr::Attribute(method)) => std::slice::from_ref(&*method.value),
                    (given, _) => given,
                }
            }
            _ => std::slice::from_ref(command),
        };
        let values: Vec<_> = parts.iter().map(|part| self.peek(part, MAX_DEPTH)).collect();
        let words = values.iter().flat_map(|value| text_of(value.as_ref()).split_whitespace());
        let words: Vec<_> = words.map(|word| word.trim_matches(['"', '\''])).collect();
        let mut signs = std::mem::take(&mut self.notes.facts.folders);
        signs.command(&words, |word| self.folder_literal(word, command.start()));
        self.notes.facts.folders = signs;
    }

    /// Returns the path in `text`, or `None` if it is not known where that starts.
    fn folder_literal(&self, text: &str, at: TextSize) -> Option<PathLiteral> {
        if text == "*" || text.starts_with("*/") {
            return None;
        }
        let in_working_folder = || {
            let line = self.notes.line(at);
            text.starts_with(['.', '*']).then(|| PathLiteral {
                pattern: text.to_owned(),
                base: Base::Somewhere,
                line,
            })
        };
        self.notes.literal(text, at).or_else(in_working_folder)
    }

    /// Evaluates the plainest forms of a path. Unlike `evaluate` it records nothing, so the expression can still be
    /// visited afterwards.
    fn peek(&self, expression: &'a Expr, depth: usize) -> Known<'a> {
        let inner = |expression| self.peek(expression, depth.checked_sub(1)?);
        match expression {
            Expr::StringLiteral(string) => Some(Value::string(string.value.to_str())),
            Expr::Name(name) if name.id == "__file__" => {
                Some(Value::path(format!("{}/{}", anchor::HERE, self.name)))
            }
            Expr::Name(name) => {
                let bound = self.locals.get(&*name.id).or_else(|| self.globals.get(&*name.id));
                bound.cloned().flatten().or_else(|| super::expressions::scratch_folder(&name.id))
            }
            Expr::Attribute(attribute) => match attribute.attr.as_str() {
                "parent" => Some(inner(&attribute.value)?.parent()),
                "executable" => Some(Value::string("python")),
                _ => None,
            },
            Expr::BinOp(path) if path.op == Operator::Div => {
                Value::join(&[inner(&path.left), inner(&path.right)])
            }
            Expr::Call(call) => match (last_name(&call.func), &*call.arguments.args, &*call.func) {
                ("Path" | "cwd" | "getcwd", [], _) => Some(Value::path(".")),
                ("Path" | "str" | "abspath", [path], _) => inner(path).map(|path| Value::path(path.text)),
                ("dirname", [path], _) => Some(inner(path)?.parent()),
                ("join", parts @ [_, _, ..], _) => Value::join(&parts.iter().map(inner).collect::<Vec<_>>()),
                ("resolve" | "absolute", [], Expr::Attribute(method)) => inner(&method.value),
                _ => None,
            },
            Expr::Subscript(item) if last_name(&item.value) == "parents" => {
                let climbs = item.slice.as_number_literal_expr()?.value.as_int()?.as_u8()?;
                let start = inner(&item.value.as_attribute_expr()?.value)?;
                Some((0..=climbs).fold(start, |path, _| path.parent()))
            }
            _ => None,
        }
    }
}
