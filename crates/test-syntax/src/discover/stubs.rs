//! Recognises code that stubs a function or mocks a module. A syntax node goes in, and the name of what it
//! replaces comes out.

use crate::names::Names;
use crate::syntax::{Chain, Link, Node, Role, Slot};

const MOCKING: Names = Names("vi.mock jest.mock mock.module");
/// The methods that turn a spy, which calls the real function, into a stub.
const FAKING: Names = Names("mockReturn* mockResolved* mockRejected* mockImplementation* and");

/// The module that the call `node` mocks, as it is written.
pub fn mocked_module(node: Node<'_>) -> Option<&str> {
    let call = node.is(Role::Call).then(|| Chain::of(node)).filter(|call| MOCKING.has_path(&call.names()))?;
    let module = call.arguments().next()?.subtree().find(|part| part.is(Role::Text))?;
    Some(module.unquoted())
}

/// The name of the function that `node` replaces: `fee` for `patch("shop.fee")` and for `shop.fee = fake`.
pub fn stubbed_function(node: Node<'_>) -> Option<&str> {
    if node.is(Role::Bind) {
        let target = Chain::of(node.child(Slot::Name).filter(|target| target.is(Role::Member))?);
        return node.file.import(target.links.first()?.name).map(|_| target.last_name());
    }
    let chain = matches!(node.role(), Role::Call | Role::Attribute).then(|| Chain::of(node))?;
    let has = |name| chain.links.iter().any(|link| link.name == name);
    let replaces = |link: &&Link| match link.name {
        _ if link.call.is_none() => false,
        "spyOn" => is_faked(node),
        "method" => has("mock") && link.arguments().count() > 2,
        "patch" | "object" => has("patch") && link.arguments().all(|given| given.name() != "wraps"),
        "replace" => has("sinon"),
        name => matches!(name, "stub" | "setattr"),
    };
    let target = chain.links.iter().find(replaces)?.arguments().find(|given| given.is(Role::Text))?;
    target.unquoted().rsplit('.').next()
}

/// Whether a spy is given a fake result, directly or through the variable that holds it.
fn is_faked(spy: Node) -> bool {
    let variable = spy.parent().filter(|parent| parent.is(Role::Bind));
    let uses = variable.into_iter().flat_map(Node::mentions).filter_map(Node::parent);
    uses.chain([spy]).any(|it| Chain::of(it).names().iter().any(|name| FAKING.has(name)))
}
