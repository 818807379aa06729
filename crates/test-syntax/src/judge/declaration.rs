//! The entry points of the search for a way to fail: a test's body, and then the attributes, modifiers and
//! fixtures in its declaration. Each method returns true if it finds such a way.

use super::Search;
use super::way::Way;
use crate::syntax::{Chain, Node, Role, Slot};

impl<'a> Search<'a> {
    /// Searches the test's body, which may be the name of a function or a wrapper around one.
    pub(super) fn in_body(&mut self) -> bool {
        let (body, way) = (self.body, Way::default());
        if body.is(Role::Function) {
            self.function(body, way)
        } else if body.subtree().any(|node| node.is(Role::Function)) {
            self.walk(body, way)
        } else {
            let named = self.meaning(body, 0).functions();
            named.is_empty() || named.into_iter().any(|function| self.enter(function, None, body, way))
        }
    }

    /// Searches the test's attributes, modifiers, comments and fixtures.
    pub(super) fn in_declaration(&mut self) -> bool {
        let test = self.declaration;
        let asserts = &test.file.dialect.asserts;
        let is_expectation = |name| asserts.expectations.has(name);
        (asserts.is_checked)(test)
            || (test.is(Role::Call) && Chain::of(test).names().into_iter().any(is_expectation))
            || test.attributes().any(|attribute| self.in_attribute(attribute))
            || self.body.parameters().any(|parameter| self.in_teardown(parameter))
    }

    /// `#[should_panic]`, `@Test(expected = E.class)`, or a decorator of this file that asserts.
    fn in_attribute(&mut self, attribute: Node<'a>) -> bool {
        let chain = Chain::of(attribute);
        let keys = chain.arguments().flat_map(Node::subtree).filter(|key| key.slot() == Slot::Name);
        // A row of a table can be `pytest.raises(E)`, for the test to enter.
        let calls = chain.arguments().flat_map(Node::subtree).filter(|part| part.is(Role::Call));
        let called = calls.map(|call| Chain::of(call).last_name());
        let mut names = chain.names().into_iter().chain(keys.map(Node::text)).chain(called);
        let own = chain.links.first().map(|first| first.node.meanings()).unwrap_or_default();
        let mut decorators = own.into_iter().filter(|own| own.is(Role::Function));
        names.any(|name| attribute.file.dialect.asserts.expectations.has(name))
            || self.is_configured(&chain.names())
            || decorators.any(|decorator| self.enter(decorator, None, attribute, Way::default()))
    }

    /// Searches the code after the `yield` of the fixture that `parameter` names. An assertion there checks
    /// the test that used the fixture.
    fn in_teardown(&mut self, parameter: Node<'a>) -> bool {
        let fixtures = self.fixture(parameter, 0).functions();
        let bodies = fixtures.into_iter().filter_map(|fixture| fixture.child(Slot::Body));
        let is_setup = |statement: &Node| statement.subtree().all(|node| node.kind() != "yield");
        let mut teardown = bodies.flat_map(|body| body.children().skip_while(is_setup).skip(1));
        teardown.any(|statement| self.walk(statement, Way::default().from(parameter)))
    }
}
