//! Decides whether a call that belongs to no framework can fail a test. Start at `Search::helpers`.
//!
//! Test code is judged by what it does, product code never counts, and a function whose source is not
//! available is judged by its name.

use super::assertion::Assertion;
use super::meaning::Meaning;
use super::way::Way;
use super::{Search, is_empty};
use crate::names::{Names, words};
use crate::syntax::{Chain, Import, Link, Node, Role, Slot};

/// Words that mark a call as an assertion when its source is not available.
const ASSERTING: Names = Names("assert asserts expect expects verify refute");
/// Words that mark a call as an assertion only at the start of a name that belongs to the tests.
const CHECKING: Names = Names("check ensure validate compare test should must fail");

/// A name, member or call in a test.
pub struct Use<'a, 'b> {
    /// The node of the whole expression.
    pub node: Node<'a>,
    /// The expression's chain, as it is written.
    pub written: &'b Chain<'a>,
    /// The same chain, with a leading alias expanded.
    pub spelled: &'b Chain<'a>,
    /// The parsed assertion, if the expression has the form of one.
    pub assertion: Option<Assertion<'a>>,
}

impl<'a> Search<'a> {
    /// Searches the functions that each link of a chain calls. Returns true if any can fail the test.
    pub(super) fn helpers(&mut self, usage: &Use<'a, '_>, way: Way) -> bool {
        let &Use { node, written, .. } = usage;
        let is_in = |role| node.parent().is_some_and(|parent| parent.is(role));
        let calls = written.links.iter().any(|link| link.call.is_some());
        if !(calls || is_in(Role::Arguments) || self.is_discarded(node)) {
            // `check = self.assertIn if found else self.assertNotIn`
            let is_chosen = node.is(Role::Member) && is_assert(written.last_name()) && !is_in(Role::Bind);
            return (is_chosen && self.reach(node, way)) || self.mentioned(written, way);
        }
        let mut meaning = Meaning::Unknown(None);
        for (at, link) in written.links.iter().enumerate() {
            meaning = self.step(written, at, meaning, 0);
            if is_used(written, at, node) && self.helper(usage, at, &meaning, way) {
                return true;
            }
            meaning = if link.call.is_some() { meaning.result() } else { meaning };
        }
        self.mentioned(written, way)
    }

    /// Searches the link at index `at`, which resolves to `meaning`.
    fn helper(&mut self, usage: &Use<'a, '_>, at: usize, meaning: &Meaning<'a>, way: Way) -> bool {
        let &Use { node, written, .. } = usage;
        let (link, functions) = (written.links[at], meaning.functions());
        let is_exact = matches!(meaning, Meaning::Found { is_exact: true, .. }) && !functions.is_empty();
        let way_in = if link.call.is_some() { way } else { way.conditional() };
        let mut called = functions.into_iter().chain(meaning.constructors());
        if called.any(|function| self.enter(function, is_exact.then_some(link), node, way_in)) {
            return true;
        }
        let is_known = is_exact || matches!(meaning, Meaning::Product);
        if let Some(assertion) = &usage.assertion {
            let is_last = at + 1 == written.links.len();
            return is_last && (assertion.is_fluent || !is_known) && self.weigh(assertion, node, way);
        }
        let is_method = at > 0 || written.head.is_some();
        (!is_exact && self.goes_by_name(usage, at, meaning) && self.reach(node, way))
            || (is_method && !is_known && self.guess(link, node, way))
    }

    /// Searches a function, or a table of functions, that is only mentioned. Whatever receives it may call
    /// it.
    fn mentioned(&mut self, chain: &Chain<'a>, way: Way) -> bool {
        let first = chain.links.first().filter(|first| first.call.is_none() && chain.head.is_none());
        let Some(name) = first.map(|first| first.node) else { return false };
        let value = |own: Node<'a>| if own.is(Role::Bind) { own.value() } else { Some(own) };
        let values = name.meanings().into_iter().filter_map(value);
        let functions_in = |value: Node<'a>| {
            let is_outermost = move |node: &Node| node.is(Role::Function) && node.owner() == value.owner();
            value.subtree().filter(is_outermost)
        };
        values
            .filter(|value| matches!(value.role(), Role::Function | Role::List))
            .flat_map(functions_in)
            .filter(|&function| (name.file.dialect.asserts.is_test_code)(function))
            .any(|function| self.enter(function, None, name, way.conditional()))
    }

    /// Searches the methods of test code that have the link's name, when its receiver is not known.
    fn guess(&mut self, link: Link<'a>, at: Node<'a>, mut way: Way) -> bool {
        way.is_guess = true;
        // A list of a test's assertions has no use for guesses.
        self.listed.is_none()
            && self.namesakes(link).into_iter().any(|method| self.enter(method, None, at, way))
    }

    /// Searches a helper that is called at `at`, with the arguments of `call` if they are surely its own.
    pub(super) fn enter(
        &mut self,
        function: Node<'a>,
        call: Option<Link<'a>>,
        at: Node<'a>,
        way: Way,
    ) -> bool {
        if function == self.body || self.entered.contains(&function) {
            return false;
        }
        // `fn is_send<T: Send>() {}` is checked by the compiler.
        if is_generic(function) && is_empty(function) {
            return true;
        }
        let known = self.given.len();
        self.given.extend(call.and_then(|call| paired(function, call)).unwrap_or_default());
        self.entered.push(function);
        let found = self.function(function, if self.body.holds(function) { way } else { way.from(at) });
        self.entered.pop();
        self.given.truncate(known);
        found
    }

    fn goes_by_name(&self, usage: &Use<'a, '_>, at: usize, meaning: &Meaning<'a>) -> bool {
        let &Use { written, spelled, .. } = usage;
        let (link, root) = (written.links[at], written.links[0].node);
        let name = spelled.links.iter().nth_back(written.links.len() - 1 - at).unwrap_or(&link).name;
        if root.file.dialect.asserts.inert.has(name) {
            return false;
        }
        if link.arguments().any(|argument| self.is_handle(argument)) {
            // Any function that is given the handle can fail the test, unless its source shows otherwise.
            return self.reads_project || !self.has_left_file.get();
        }
        let is_variable = link.call.is_none() && at == 0 && !root.meanings().is_empty();
        let from_tests =
            |import: &Import| words(&import.module).any(|word| Names("*test* helper* support").has(&word));
        let belongs_to_tests = match at {
            _ if written.head.is_some() || link.call.is_none() => false,
            0 => root.file.import(root.text()).is_none_or(from_tests),
            1 => root.is_self() || root.file.import(root.text()).is_some_and(from_tests),
            _ => false,
        };
        let is_check = belongs_to_tests && words(name).next().is_some_and(|first| CHECKING.has(&first));
        let is_product = || match *meaning {
            Meaning::Product => true,
            Meaning::Unknown(Some(stem)) if self.is_product(stem) => true,
            _ => self.is_product(link.node),
        };
        (at == 0 && root.meanings().into_iter().any(is_partial_assertion))
            || ((is_check || is_named_as_assertion(name)) && !is_variable && !is_product())
    }
}

/// Whether a binding wraps an assertion, as in `close = partial(assert_allclose, atol=1)`.
fn is_partial_assertion(binding: Node) -> bool {
    let value = binding.value().filter(|_| binding.is(Role::Bind)).map(Chain::of);
    value.is_some_and(|made| {
        made.last_name() == "partial" && made.arguments().any(|given| is_assert(Chain::of(given).last_name()))
    })
}

/// Whether a name says that it asserts.
pub fn is_named_as_assertion(name: &str) -> bool {
    is_assert(name) || words(name).any(|word| ASSERTING.has(&word))
}

/// `assertEqual`, `assert_equal` or, since PHP ignores case, `assertequal`.
fn is_assert(name: &str) -> bool {
    name.starts_with("assert") && !name.starts_with("assertion")
}

fn is_generic(function: Node) -> bool {
    let is_typed = |part: Node| part.slot() == Slot::Parameters && part.text().contains(": impl ");
    function.children().any(|part| part.kind() == "type_parameters" || is_typed(part))
}

/// Pairs each parameter with its argument, if they match one to one. Generic functions are left out: what
/// they do with a constant depends on its type, so the argument cannot be treated as a constant.
fn paired<'a>(function: Node<'a>, call: Link<'a>) -> Option<Vec<(Node<'a>, Node<'a>)>> {
    let is_spread = |node: Node| node.text().starts_with('*') || Names("*...* params*").has(node.text());
    let is_named = |argument: Node| argument.is(Role::Pair) || argument.slot() == Slot::Name;
    let parameters: Vec<_> =
        function.parameters().filter(|name| !Names("*self cls").has(name.text())).collect();
    let is_plain = !is_generic(function)
        && parameters.len() == call.arguments().count()
        && !function.child(Slot::Parameters)?.children().any(is_spread)
        && !call.arguments().any(|argument| is_spread(argument) || is_named(argument));
    is_plain.then(|| parameters.into_iter().zip(call.arguments()).collect())
}

/// Whether the link at index `at` is called, or ends a chain that is an argument or a statement of its own,
/// as in `.catch(t.fail)`.
pub fn is_used(chain: &Chain, at: usize, node: Node) -> bool {
    let is_handed_on =
        || node.parent().is_some_and(|parent| matches!(parent.role(), Role::Arguments | Role::Block));
    chain.links[at].call.is_some() || (at + 1 == chain.links.len() && is_handed_on())
}
