//! Parses a call chain into an [`Assertion`]: the words of its matcher, and its operands. Start at
//! `Search::assertion`, which tries three styles: `expect(a).toBe(b)`, `a.should.equal(b)` and
//! `assertEqual(a, b)`.
//!
//! Frameworks name their matchers in the same few English words, so one vocabulary serves them all. A matcher
//! with any other word is assumed to check more than its operands.

use super::{Reason, Search};
use crate::names::{Names, words};
use crate::syntax::{Chain, Import, Link, Node, Role, Slot};

const GLUE: Names = Names("assert refute debug prop expect that to should must wont not");
const FILLER: Names =
    Names("be is are has have been a an and or as of than with deep strict strictly loose does");
const ONE_OPERAND: Names =
    Names("true truef false truthy falsy falsey ok null nil none defined undefined empty zero");
/// The words of matchers that compare two operands.
pub const TWO_OPERANDS: Names = Names(
    "equal equalf equals equivalent eq eql ne same greater less above below least most gt gte lt lte
     contain contains include includes in close almost length match",
);
/// Words that say which type or part of an operand is looked at.
pub const NOUNS: Names = Names(
    "array bool boolean count dict elements float frame instance int integer len list nan number object
     property resolves sequence series size str string tuple type values",
);
/// Links that only change a failure's message, or how a later matcher compares.
const ASIDES: Names = Names("as describedAs withContext withFailMessage overridingErrorMessage using*");
/// A chain that ends in one of these names has checked nothing, unlike a chain that ends in `.true`.
const UNFINISHED: Names =
    Names("to be not is have has been that and deep resolves rejects should must Should");
const NEEDS_CALL: Names = Names(
    "a an equal equals eq eql include includes contain throw throws match above below lengthOf property to_*",
);

/// An assertion whose parts are known.
#[derive(Default)]
pub struct Assertion<'a> {
    /// The words of the matcher's name, in lower case.
    pub words: Vec<String>,
    /// The values that are checked or compared.
    pub operands: Vec<Node<'a>>,
    /// What is wrong with the assertion's form, such as a missing matcher, whatever the operands are.
    pub defect: Option<Reason>,
    /// Whether a chained matcher shows this to be an assertion, wherever its names come from.
    pub is_fluent: bool,
}

impl<'a> Assertion<'a> {
    /// Reads the statement `assert condition, message`.
    pub fn of_statement(statement: Node<'a>) -> Self {
        Self { operands: statement.first().into_iter().collect(), ..Self::default() }
    }

    /// Whether the matcher has any of the words in `names`.
    pub fn has(&self, names: Names) -> bool {
        self.words.iter().any(|word| names.has(word))
    }

    /// Whether the matcher uses only the common vocabulary, and so checks nothing but its operands.
    pub fn is_plain(&self) -> bool {
        self.words.iter().all(|word| is_plain_word(word))
    }

    /// Adds the links after the subject. `eq(1)` in `.to eq(1)` is a matcher, not a value.
    fn add_matchers(&mut self, links: &[Link<'a>]) {
        for link in links.iter().filter(|link| !ASIDES.has(link.name)) {
            self.words.extend(words(link.name));
            let takes_matcher = words(link.name).all(|word| GLUE.has(&word));
            for argument in link.arguments() {
                self.add_argument(argument, takes_matcher);
            }
        }
    }

    fn add_argument(&mut self, argument: Node<'a>, may_be_matcher: bool) {
        let chain = Chain::of(argument);
        let is_matcher = may_be_matcher
            && chain.head.is_none()
            && chain.links.iter().all(|link| is_plain_name(link.name))
            && chain.links.first().is_some_and(|first| first.node.meanings().is_empty());
        if is_matcher {
            self.words.extend(chain.links.iter().flat_map(|link| words(link.name)));
            self.operands.extend(chain.arguments());
        } else if let Some((left, operator, bound)) = argument.operation()
            && may_be_matcher
            && left.text() == "be"
            && let Some(word) = comparison_word(operator)
        {
            self.words.push(word.to_owned());
            self.operands.push(bound);
        } else {
            self.operands.push(argument);
        }
    }
}

/// Translates the operator in a matcher such as `be >= 0` into the common vocabulary.
fn comparison_word(operator: &str) -> Option<&'static str> {
    let words = [("==", "eq"), (">", "gt"), (">=", "gte"), ("<", "lt"), ("<=", "lte")];
    words.into_iter().find_map(|(sign, word)| (sign == operator).then_some(word))
}

fn is_plain_word(word: &str) -> bool {
    [GLUE, TWO_OPERANDS, ONE_OPERAND, FILLER, NOUNS].iter().any(|names| names.has(word))
}

/// Whether a name is made of the common vocabulary alone, and is more than a noun.
pub fn is_plain_name(name: &str) -> bool {
    words(name).any(|word| !NOUNS.has(&word)) && words(name).all(|word| is_plain_word(&word))
}

impl<'a> Search<'a> {
    /// Parses `chain`, the flattened form of `node`. `None` if it does not have the form of an assertion.
    pub(super) fn assertion(
        &self,
        chain: &Chain<'a>,
        node: Node<'a>,
        is_imported: bool,
    ) -> Option<Assertion<'a>> {
        self.subject_first(chain, node, is_imported)
            .or_else(|| self.appended(chain, node))
            .or_else(|| self.one_call(chain, is_imported))
    }

    /// Parses the style of `expect(a).toBe(b)` and `assertThat(a, is(b))`.
    fn subject_first(&self, chain: &Chain<'a>, node: Node<'a>, is_imported: bool) -> Option<Assertion<'a>> {
        let asserts = &node.file.dialect.asserts;
        let at = chain.links.iter().position(|link| link.call.is_some())?;
        let opener = if at > 0 && Names("soft poll").has(chain.links[at].name) { at - 1 } else { at };
        // Only Mockito's `verify(mock)` needs a call after it.
        let is_mockito = || node.file.imports().iter().any(|import| import.module.contains("mockito"));
        if !asserts.subjects.has(chain.links[opener].name)
            || (chain.links[opener].name == "verify" && !is_mockito())
        {
            return None;
        }
        let (matchers, arguments) = (&chain.links[at + 1..], chain.links[at].arguments());
        let mut assertion = Assertion { is_fluent: !matchers.is_empty(), ..Assertion::default() };
        for (index, argument) in arguments.clone().enumerate() {
            let is_message = index > 0 && argument.is(Role::Text) && !matchers.is_empty();
            if !is_message {
                assertion.add_argument(argument, index > 0);
            }
        }
        // `agent.expect(200)` needs no matcher after it, nor does a call that takes one as an argument.
        let is_known =
            |owner: &Link<'a>| asserts.namespaces.has(owner.name) || self.is_made_from_handle(owner.node);
        let is_own = is_imported || chain.links[..opener].last().is_none_or(is_known);
        let is_whole = chain.links[opener].name == "That"
            || arguments.clone().count() > 2
            || arguments.skip(1).any(|extra| !matches!(extra.role(), Role::Text | Role::Literal));
        let is_final = self.is_discarded(node) || self.is_abandoned(node);
        if matchers.is_empty() && !(is_own && (is_whole || is_final)) {
            return None;
        }
        assertion.add_matchers(matchers);
        if !is_whole && is_final {
            assertion.defect = matchers.last().map_or(Some(Reason::NoMatcher), |&last| unfinished(last));
        }
        // These look at calls and at types, not at the value that they are given.
        if Names("poll verify expectTypeOf").has(chain.links[at].name) {
            assertion.operands.clear();
        }
        Some(assertion)
    }

    /// Parses the style of `a.should.equal(b)`, `a.Should().Be(b)` and `a.must_equal b`.
    fn appended(&self, chain: &Chain<'a>, node: Node<'a>) -> Option<Assertion<'a>> {
        let at = chain.links.iter().position(|link| node.file.dialect.asserts.fluent.has(link.name))?;
        let subject = match (chain.head, &chain.links[..at]) {
            (Some(head), []) => head,
            (None, [only]) if only.call.is_none() => only.node,
            _ => {
                let fluent = chain.links[at].node;
                fluent
                    .parent()
                    .and_then(Node::first)
                    .filter(|&first| at > 0 && first != fluent)
                    .unwrap_or(node)
            }
        };
        let last = *chain.links.last()?;
        let compared = node.parent().and_then(Node::operation).filter(|&(left, ..)| left == node);
        // A lone `should` is a variable, except in RSpec's `should == 1`.
        let is_alone = chain.head.is_none() && chain.links.len() == 1 && last.call.is_none();
        if is_alone && !(node.file.dialect.asserts.bare_names_call && compared.is_some()) {
            return None;
        }
        let mut assertion = Assertion { operands: vec![subject], is_fluent: true, ..Assertion::default() };
        assertion.add_matchers(&chain.links[at..]);
        if self.is_discarded(node) {
            assertion.defect = unfinished(last);
        } else if let Some((_, _, expected)) = compared {
            assertion.operands.push(expected);
        }
        Some(assertion)
    }

    /// Parses the style of `assertEqual(a, b)`, `assert.equal(a, b)` and `t.is(a, b)`.
    fn one_call(&self, chain: &Chain<'a>, is_imported: bool) -> Option<Assertion<'a>> {
        let (last, before) = chain.links.split_last().filter(|(last, _)| last.call.is_some())?;
        let asserts = &last.node.file.dialect.asserts;
        let words: Vec<_> = words(last.name).collect();
        let is_plain = is_plain_name(last.name);
        let is_handle = |owner: &Link<'a>| {
            asserts.handles.has(owner.name)
                || self.is_handle(owner.node)
                || self.is_made_from_handle(owner.node)
        };
        let is_known = match before.last() {
            Some(owner) if asserts.namespaces.has(owner.name) => !asserts.inert.has(last.name),
            Some(owner) if is_handle(owner) => is_plain || asserts.handle_checks.has(last.name),
            Some(_) => false,
            None if is_taken_from_handle(*last) => true,
            None => {
                let opens_namespace =
                    |import: &Import| import.local == "*" && asserts.namespaces.has(import.module_name());
                (is_plain || asserts.handle_checks.has(last.name))
                    && last.node.file.imports().iter().any(opens_namespace)
            }
        };
        let is_named = is_plain && words.iter().take(2).any(|word| Names("assert refute").has(word));
        // In `page.assertCount('li', 2)` the subject is the page.
        let has_subject = || {
            let is_object = |link: &Link| !link.node.is_self() && !asserts.libraries.has(link.name);
            !is_imported && before.iter().any(is_object)
        };
        if !is_known && (!is_named || has_subject()) {
            return None;
        }
        let mut assertion = Assertion { words, ..Assertion::default() };
        let is_comparison = assertion.has(TWO_OPERANDS)
            || !(assertion.has(ONE_OPERAND)
                || assertion.has(Names("assert refute")) && !assertion.has(FILLER));
        let arity = 1 + usize::from(is_comparison);
        let arguments = last
            .arguments()
            .skip_while(|&argument| !asserts.handle_types.0.is_empty() && self.is_handle(argument));
        let is_named = |argument: Node| argument.is(Role::Pair) || argument.slot() == Slot::Name;
        let is_in_order = !last.arguments().next().is_some_and(is_named);
        let mut operands: Vec<_> = arguments
            .filter(|argument| argument.slot() != Slot::Name)
            .map(|argument| argument.value().filter(|_| argument.is(Role::Pair)).unwrap_or(argument))
            .collect();
        let is_message =
            |first| self.is_constant(first) && self.settled(first).subtree().any(|part| part.is(Role::Text));
        if asserts.leads_with_message && operands.len() > arity && is_message(operands[0]) {
            operands.remove(0);
        }
        // With an operand missing, as in `assertCount(2)`, this is a helper that gets it from elsewhere.
        let needs_two = assertion.has(TWO_OPERANDS) || (assertion.has(NOUNS) && !assertion.has(Names("is")));
        if !is_known && needs_two && operands.len() < 2 {
            return None;
        }
        // A Ruby block is the condition, whatever comes before it.
        let has_block = asserts.bare_names_call && operands.iter().any(|operand| operand.is(Role::Function));
        if is_in_order && !has_block && !assertion.has(NOUNS) {
            operands.truncate(arity);
        }
        if asserts.leads_with_bound && assertion.has(Names("greater less")) {
            operands.reverse();
        }
        assertion.operands = operands;
        Some(assertion)
    }

    /// Whether the value of `node` goes where no matcher can follow: `expect(a) === b`, or an unused
    /// variable.
    fn is_abandoned(&self, node: Node<'a>) -> bool {
        node.parent().is_some_and(|parent| match parent.role() {
            Role::Binary => {
                let is_compared = |(_, operator, _)| matches!(operator, "==" | "===");
                parent.operation().is_some_and(is_compared) && self.is_discarded(parent)
            }
            Role::Bind => parent.is_local_declaration() && parent.mentions().next().is_none(),
            _ => false,
        })
    }

    /// Whether nothing is done with the value of `node`, so that no matcher can follow later.
    pub(super) fn is_discarded(&self, node: Node<'a>) -> bool {
        let is_result = |parent: Node| match parent.role() {
            Role::Return | Role::Function => true,
            _ => node.file.dialect.asserts.bare_names_call && parent.children().last() == Some(node),
        };
        node.parent().is_some_and(|parent| {
            (matches!(parent.role(), Role::Block | Role::Return | Role::Case) || node.slot() == Slot::Body)
                && (!is_result(parent) || self.entered.last() != Some(&node.owner()))
        })
    }
}

/// What is missing from a chain that stops at `last`.
fn unfinished(last: Link) -> Option<Reason> {
    let is_jest_matcher =
        last.name.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let only_describes = ASIDES.has(last.name) || last.name == "extracting";
    if only_describes || (UNFINISHED.has(last.name) && last.arguments().next().is_none()) {
        Some(Reason::NoMatcher)
    } else {
        (last.call.is_none()
            && !last.node.file.dialect.asserts.bare_names_call
            && (is_jest_matcher || NEEDS_CALL.has(last.name)))
        .then_some(Reason::MatcherNotCalled)
    }
}

/// Whether `link` is an assertion destructured from the handle, like `equal` in tap's
/// `({ equal }) => equal(a, b)`.
pub fn is_taken_from_handle(link: Link) -> bool {
    let is_taken = |own: &Node| own.is(Role::Name) && own.parent().is_some_and(Node::is_pattern);
    link.node.meanings().iter().any(is_taken)
        && (is_plain_name(link.name) || link.node.file.dialect.asserts.handle_checks.has(link.name))
}
