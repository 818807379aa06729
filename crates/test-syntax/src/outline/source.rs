//! Summarises a product file as a [`SourceOutline`]: its tokens, and the functions, names and options that
//! tests can use. Comparing two outlines shows what a change added or removed.

use std::ops::Range;

use select::scan::rust::attributes::is_test_only;

use crate::names::is_public_text;
use crate::syntax::{Chain, File, Node, Role, Slot};

/// What a source file defines, leaving out any tests within it.
#[derive(Debug, Default)]
pub struct SourceOutline {
    /// The file's tokens. Equal tokens mean that only comments and layout differ, though indentation can
    /// still change the meaning.
    pub tokens: Vec<String>,
    /// A hash of the tokens and their nesting, which tells apart two files with equal tokens.
    pub shape: u64,
    /// Each function and class that other files may use.
    pub routines: Vec<Routine>,
    /// Other names that a test may use: constants, fields, types, routes and flags.
    pub names: Vec<String>,
    /// What a test may pass by name: parameters, and the properties that are read.
    pub options: Vec<String>,
    /// The strings that the file compares a value with, each of which picks a branch.
    pub cases: Vec<String>,
}

/// A function or class.
#[derive(Debug)]
pub struct Routine {
    /// The name, without any class or module.
    pub name: String,
    /// The definition's range in the file's tokens.
    pub tokens: Range<usize>,
    /// How many arguments a call has to give.
    pub required: usize,
}

impl SourceOutline {
    /// Outlines `file`.
    pub(crate) fn of(file: &File) -> Self {
        let (mut outline, mut hasher) = (Self::default(), xxhash_rust::xxh3::Xxh3Default::new());
        let is_test = |item: &Node| {
            file.dialect.tests.live_in_source && item.attributes().any(|it| is_test_only(it.text()))
        };
        for item in
            file.root().children().filter(|item| !item.is(Role::Attribute) || !is_test_only(item.text()))
        {
            if !is_test(&item) {
                item.hash_code(&mut hasher);
                item.subtree().for_each(|node| outline.add(node, item));
                outline.tokens.extend(file.tokens(item.bytes()).map(String::from));
            }
        }
        Self { shape: hasher.digest(), ..outline }
    }

    /// Records what `node` defines. `item` is the top-level statement that holds it, whose tokens have not
    /// been added yet.
    fn add(&mut self, node: Node, item: Node) {
        let name = node.child(Slot::Name).map_or("", |name| Chain::of(name).last_name());
        let holds_function = || node.value().is_some_and(|value| value.is(Role::Function));
        let known = self.tokens.len();
        let routine = || {
            let place = |end| known + node.file.tokens(item.bytes().start..end).count();
            let tokens = place(node.bytes().start)..place(node.bytes().end);
            Routine { name: name.into(), tokens, required: required_arguments(node) }
        };
        match node.role() {
            _ if node.is_local_declaration() => {}
            Role::Function | Role::Class => {
                self.routines.extend((!name.is_empty()).then(routine));
                self.options.extend(node.parameter_names().map(|parameter| parameter.text().into()));
            }
            Role::Bind | Role::Pair if !name.is_empty() && holds_function() => {
                self.routines.push(routine());
            }
            Role::Text if is_public_text(node.unquoted()) => self.names.push(node.unquoted().into()),
            Role::Text if is_compared(node) => self.cases.push(node.unquoted().into()),
            // An option is often only read, as in `options.legacy`.
            Role::Member if node.parent().is_none_or(|parent| !parent.is(Role::Call)) => {
                self.options.push(Chain::of(node).last_name().into());
            }
            // An imported name is defined elsewhere.
            _ if matches!(node.kind(), "import_specifier" | "aliased_import") => {}
            Role::Bind | Role::Other if !name.is_empty() => self.names.push(name.into()),
            _ => {}
        }
    }
}

fn required_arguments(routine: Node) -> usize {
    let function = if routine.is(Role::Function) { Some(routine) } else { routine.value() };
    let Some(list) = function.and_then(|function| function.child(Slot::Parameters)) else { return 0 };
    let is_required = |parameter: &Node| {
        !parameter.file.tokens(parameter.bytes()).any(|token| matches!(token, "=" | "?" | "..." | "*" | "**"))
    };
    if list.is(Role::Name) { 1 } else { list.children().filter(is_required).count() }
}

fn is_compared(text: Node) -> bool {
    let is_equality =
        |parent: Node| parent.operation().is_some_and(|(_, sign, _)| matches!(sign, "==" | "==="));
    let is_of_type = |parent: Node| parent.text().contains("typeof ");
    text.unquoted().contains(char::is_alphabetic)
        && text
            .parent()
            .is_some_and(|parent| parent.is(Role::Case) || is_equality(parent) && !is_of_type(parent))
}
