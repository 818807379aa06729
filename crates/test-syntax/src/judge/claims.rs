//! Lists every assertion that a test makes, including those in its helpers, as a [`Claim`] that can be
//! compared between versions. Start at [`claims`].

use super::assertion::Assertion;
use super::helpers::is_named_as_assertion;
use super::strength::{origin, pattern, places};
use super::way::Way;
use super::{Reason, Search};
use crate::Context;
use crate::claim::{Claim, Code};
use crate::names::Names;
use crate::syntax::{Chain, Node, Role, Slot};

/// Calls that only pass on an unexpected error. They come and go with the signature of what is called.
const PLUMBING: Names = Names("ifError NoError NoErr unwrap* assertNoErr*");
/// Calls that fail a test outright, so that the condition around them is the assertion.
const FAILING: Names = Names("Error* Fatal* Fail* fail* panic");
const EXPECTING_THROW: Names = Names("throws rejects toThrow* raises assertRaises");
const CHECKING: Names =
    Names("*aises* *arns* *hrow* *ejects* *napshot* *atch* deprecated_call has* like type");

/// The assertions of the test with this `body`, which may be a whole file. `None` if the search could not
/// follow all of the code, so that the list might be incomplete.
pub fn claims<'a>(declaration: Node<'a>, body: Node<'a>, context: &'a dyn Context) -> Option<Vec<Claim>> {
    let mut search = Search { listed: Some(Vec::new()), ..Search::new(declaration, body, context, true) };
    let is_cut_short = if body.parent().is_none() {
        {
            // A script runs its functions only where it calls them.
            let mut statements =
                body.children().filter(|it| !matches!(it.role(), Role::Function | Role::Class));
            statements.any(|statement| search.walk(statement, Way::default()))
        }
    } else {
        search.in_body()
    };
    let mut listed = search.listed.take().filter(|_| !is_cut_short)?;
    listed.retain(|(_, way)| way.hindrance != Some(Reason::Unreachable));
    Some(listed.into_iter().filter_map(|(node, way)| search.claim(node, way)).collect())
}

impl<'a> Search<'a> {
    /// Describes the assertion at `node`. `None` for a way to fail that says nothing about a result, such as
    /// a fake that throws.
    fn claim(&self, node: Node<'a>, way: Way) -> Option<Claim> {
        let mut chain = Chain::of(node);
        let is_imported = chain.unalias().is_some();
        let name = chain.last_name();
        let is_about_error = name == "error" && chain.arguments().count() == 1;
        if matches!(node.role(), Role::Throw | Role::Check) || PLUMBING.has(name) || is_about_error {
            return None;
        }
        let branch = node.parent().filter(|block| block.is(Role::Block)).and_then(Node::parent);
        let condition = branch.filter(|branch| branch.is(Role::If)).and_then(|it| it.child(Slot::Condition));
        let assertion = match node.role() {
            Role::Assert => Some(Assertion::of_statement(node)),
            _ => self.assertion(&chain, node, is_imported),
        };
        let (written, rating) = match (condition.filter(|_| FAILING.has(name)), assertion) {
            (Some(condition), _) if Names("e *rr").has(condition.text().trim_end_matches(" != nil")) => {
                return None;
            }
            (Some(condition), _) => (condition, self.rate_condition(condition, true)),
            (None, Some(assertion)) => (node, self.rate(&assertion, &chain)),
            // A variable such as `expectedText` is only named like an assertion.
            (None, None) if node.is(Role::Name) => return None,
            (None, None) if CHECKING.has(name) || FAILING.has(name) || is_named_as_assertion(name) => {
                (node, Self::rate_call(&chain))
            }
            (None, None) if self.is_configured(&chain.names()) => (node, Self::rate_call(&chain)),
            (None, None) => return None,
        };
        let (places, wildcards) = places(&rating.compared);
        Some(Claim {
            places,
            wildcards,
            pattern: pattern(written).map(String::from),
            code: Code::of(written),
            subject: rating.subject.map(|subject| Code::of(subject).tokens).unwrap_or_default(),
            origin: rating.subject.map(|subject| Code::of(origin(subject)).tokens).unwrap_or_default(),
            strength: rating.strength,
            slack: rating.slack,
            guards: self.guards(node),
            is_caught: way.hindrance == Some(Reason::Swallowed) || self.is_expected_to_throw(node),
            is_inline_snapshot: Names("*InlineSnapshot").has(name)
                || ["== snapshot(", ", @\"", ", @r"].iter().any(|mark| written.text().contains(mark)),
        })
    }

    /// Whether `node` is in code that must throw, so that its own failure is a pass.
    fn is_expected_to_throw(&self, node: Node<'a>) -> bool {
        let expects = |call: Node| {
            call.is(Role::Call) && Chain::of(call).names().iter().any(|name| EXPECTING_THROW.has(name))
        };
        let mut is_in_function = false;
        node.ancestors().take_while(|&above| above != self.body).any(|above| {
            is_in_function |= above.is(Role::Function);
            match above.role() {
                Role::With => above
                    .children()
                    .any(|part| expects(part) && part.text().contains("AssertionError") && !part.holds(node)),
                _ => {
                    is_in_function
                        && expects(above)
                        && Chain::of(above).arguments().next().is_some_and(|it| it.holds(node))
                }
            }
        })
    }

    /// How many branches, handlers and early returns come between the start of the test and `node`.
    fn guards(&self, node: Node<'a>) -> usize {
        let inside = [node].into_iter().chain(node.ancestors()).take_while(|&it| it != self.body);
        let may_leave = |statement: &Node| {
            let leaves = |exit: Node| {
                matches!(exit.role(), Role::Return | Role::Jump) && exit.owner() == statement.owner()
            };
            // A branch that fails the test before it returns hides nothing.
            let fails = |call: Node| call.is(Role::Call) && FAILING.has(Chain::of(call).last_name());
            statement.is(Role::If) && statement.subtree().any(leaves) && !statement.subtree().any(fails)
        };
        let count = |step: Node<'a>| {
            let Some(parent) = step.parent().filter(|_| self.body.holds(step)) else { return 0 };
            match parent.role() {
                Role::If | Role::Unless => usize::from(step.slot() != Slot::Condition),
                Role::Binary => usize::from(
                    parent
                        .operation()
                        .is_some_and(|(_, it, right)| right == step && Names("&& || and or").has(it)),
                ),
                // A test that neither waits nor takes a callback is over before its timer fires.
                Role::Call if Chain::of(parent).last_name() == "setTimeout" => usize::from(
                    !self.body.text().contains("Promise") && self.body.parameters().next().is_none(),
                ),
                Role::Try => usize::from(parent.all(Role::Catch).next().is_some()),
                Role::Block => parent.children().take_while(|&it| it != step).filter(may_leave).count(),
                _ => 0,
            }
        };
        inside.map(count).sum()
    }
}
