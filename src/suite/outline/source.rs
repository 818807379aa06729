//! What a source file offers to its tests.

use crate::suite::syntax::{Chain, File, Node, Role, Slot};

/// A source file, without any tests within it.
#[derive(Debug, Default)]
pub struct SourceOutline {
    /// Its tokens. Equal tokens mean that only comments and layout differ, except for indentation.
    pub tokens: Vec<String>,
    /// Tells apart two files with equal tokens.
    pub shape: u64,
    /// The name of each function and class that other files may use.
    pub routines: Vec<String>,
    /// Other names that a test may use: constants, fields, types, routes and flags.
    pub names: Vec<String>,
    /// What a test may pass by name: parameters, and the properties that are read.
    pub options: Vec<String>,
    /// The strings that it compares a value with, each of which picks a branch.
    pub cases: Vec<String>,
}

/// Whether a string is a name that users type: a route or a flag.
pub fn is_public_text(text: &str) -> bool {
    let name = text.strip_prefix("--").or_else(|| text.strip_prefix('/'));
    name.is_some_and(|name| name.starts_with(char::is_alphabetic) && !name.contains(' '))
}

impl SourceOutline {
    pub(in crate::suite) fn of(file: &File) -> Self {
        let (mut outline, mut hasher) = (Self::default(), xxhash_rust::xxh3::Xxh3Default::new());
        let is_test = |item: &Node| {
            file.dialect.tests.live_in_source && item.attributes().any(|it| it.text().contains("test"))
        };
        for item in
            file.root().children().filter(|item| !item.is(Role::Attribute) || !item.text().contains("test"))
        {
            if !is_test(&item) {
                item.hash_code(&mut hasher);
                outline.tokens.extend(file.tokens(item.bytes()).map(String::from));
                item.subtree().for_each(|node| outline.add(node));
            }
        }
        Self { shape: hasher.digest(), ..outline }
    }

    fn add(&mut self, node: Node) {
        let name = node.child(Slot::Name).map_or("", |name| Chain::of(name).last_name());
        let holds_function = || node.value().is_some_and(|value| value.is(Role::Function));
        match node.role() {
            _ if node.is_local_declaration() => {}
            Role::Function | Role::Class => {
                self.routines.extend((!name.is_empty()).then(|| name.into()));
                self.options.extend(node.parameter_names().map(|parameter| parameter.text().into()));
            }
            Role::Bind | Role::Pair if !name.is_empty() && holds_function() => {
                self.routines.push(name.into());
            }
            Role::Text if is_public_text(node.unquoted()) => self.names.push(node.unquoted().into()),
            Role::Text if is_compared(node) => self.cases.push(node.unquoted().into()),
            // An option is often only read, as in `options.legacy`.
            Role::Member if node.parent().is_none_or(|parent| !parent.is(Role::Call)) => {
                self.options.push(Chain::of(node).last_name().into());
            }
            Role::Bind | Role::Other if !name.is_empty() => self.names.push(name.into()),
            _ => {}
        }
    }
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
