//! Resolves the marks and pytest fixtures that a test refers to by name, and that are defined elsewhere in
//! its file or in another one. `marks` uses this to see a skip behind an alias or inside a fixture.

use crate::Context;
use crate::context::Origin;
use crate::syntax::{Chain, Lookup, Node, Role, Slot};

/// The names in `chain`, with a leading alias expanded, as after `maybe = isSlow ? it.skip : it` or
/// `needs_db = pytest.mark.skipif(…)`. For a conditional alias, the names of both branches are included.
pub fn spelled_names<'a>(chain: &Chain<'a>, context: &'a dyn Context) -> Vec<&'a str> {
    let value = definitions(chain, context).into_iter().filter(|it| it.is(Role::Bind)).find_map(Node::value);
    let branches = match value {
        Some(value) if value.is(Role::If) => {
            value.children().filter(|it| it.slot() != Slot::Condition).collect()
        }
        Some(value) if value.is(Role::Call) => vec![value],
        _ => {
            let mut chain = chain.clone();
            chain.unalias();
            return chain.names();
        }
    };
    let names = branches.into_iter().flat_map(|branch| Chain::of(branch).names());
    names.chain(chain.names().into_iter().skip(1)).collect()
}

fn definitions<'a>(chain: &Chain<'a>, context: &'a dyn Context) -> Vec<Node<'a>> {
    let Some(first) = chain.links.first() else { return Vec::new() };
    let file = first.node.file;
    let Some(import) = file.import(first.name).filter(|it| !file.dialect.asserts.libraries.has(&it.module))
    else {
        return first.node.meanings();
    };
    let name = chain.links.get(1).map(|link| link.name).or(import.member.as_deref()).unwrap_or_default();
    let helpers = context.imported(file, import).into_iter().filter_map(|origin| match origin {
        Origin::Support(helper) => Some(helper),
        Origin::Product => None,
    });
    helpers.flat_map(|helper| helper.definitions(name)).collect()
}

/// The pytest fixtures that `test` asks for, by a parameter or by `usefixtures`.
pub fn fixtures<'a>(test: Node<'a>, context: &'a dyn Context) -> Vec<Node<'a>> {
    if !matches!(test.file.dialect.lookup, Lookup::Modules) {
        return Vec::new();
    }
    let marks = test.attributes().map(Chain::of).filter(|mark| mark.last_name() == "usefixtures");
    let named: Vec<_> = marks.flat_map(|mark| mark.arguments().collect::<Vec<_>>()).collect();
    let is_fixture = |function: &Node| function.attributes().any(|it| it.text().contains("fixture"));
    let nearest = |name: &str| {
        let files = [test.file].into_iter().chain(context.declaring(test.file, name));
        files.flat_map(|file| file.definitions(name)).find(is_fixture)
    };
    test.parameters()
        .chain(named)
        .filter(|it| !it.is_self())
        .map(Node::unquoted)
        .filter_map(nearest)
        .collect()
}
