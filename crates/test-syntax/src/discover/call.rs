//! Reads one declaration of a test or suite: `it.skip('title', body)`, or a function with its attributes. A
//! syntax node goes in, and a [`Declaration`] comes out.

use super::{State, Title};
use crate::syntax::{Chain, Link, Node, Role, Slot, Tests};

/// A test or suite, without what it inherits from the suites around it.
pub struct Declaration<'a> {
    /// True for a suite, class or module, and false for a test.
    pub is_suite: bool,
    /// The function's name, or the title as it is written.
    pub name: String,
    /// The pattern that matches the names which runners report.
    pub title: Title,
    /// Whether it runs, going by its own marks alone.
    pub state: State,
    /// The body: a function, or an expression that evaluates to a function.
    pub body: Option<Node<'a>>,
    /// The nodes that may parameterise it: its attributes, or arguments such as `rows` in `test.each(rows)`.
    pub tables: Vec<Node<'a>>,
}

impl<'a> Declaration<'a> {
    /// Reads a function or class.
    pub fn of_function(node: Node<'a>) -> Self {
        let is_suite = node.is(Role::Class);
        let state = if is_suite { State::of_module(node) } else { State::Active };
        Self {
            is_suite,
            name: node.name().to_owned(),
            title: Title::of_function(node.name()),
            state: node.attributes().map(State::of_attribute).fold(state, |all, one| one.within(&all)),
            body: Some(node),
            tables: node.attributes().collect(),
        }
    }

    /// Reads a call. `None` if the call declares neither a test nor a suite.
    pub fn of_call(node: Node<'a>) -> Option<Self> {
        let tests = &node.file.dialect.tests;
        if tests.calls.0.is_empty() {
            return None;
        }
        let chain = spelled_out(node, tests)?;
        let (links, is_member) = match &chain.links[..] {
            [first, rest @ ..] if !declares(tests, first.name) && tests.namespaces.has(first.name) => {
                (rest, true)
            }
            links => (links, false),
        };
        links.first().filter(|first| declares(tests, first.name))?;
        let at = links.iter().position(|link| link.call.is_some() && !tests.curried.has(link.name))?;
        let is_modifier = |link: &Link| {
            [tests.curried, tests.modifiers, tests.skip, tests.todo, tests.focus]
                .iter()
                .any(|names| names.has(link.name))
        };
        if !links[..=at]
            .iter()
            .all(|link| link.name.is_empty() || declares(tests, link.name) || is_modifier(link))
        {
            return None;
        }

        let arguments: Vec<_> = links[at].arguments().collect();
        let (title, body) = title_and_body(&arguments);
        let has_function = body.is_some_and(|body| body.is(Role::Function));
        let is_titled = title.is_some_and(|title| title.is(Role::Text));
        let is_pending =
            body.is_none() && is_titled && arguments.iter().skip(1).all(|extra| !extra.is(Role::Text));
        // `test.skip(isMobile, 'why')` and `pattern.test(text)` declare nothing.
        if !has_function && (is_member || !(is_pending || body.is_some())) {
            return None;
        }
        let is_continued = at + 1 < links.len();
        let marks = links.iter().enumerate().map(|(index, &link)| State::of_link(link, index > at));
        let state = marks.chain(arguments.iter().map(|&option| State::of_option(option)));
        let unwritten = if is_pending && !is_continued { State::Todo } else { State::Active };
        let tables: Vec<_> = links[..at].iter().flat_map(|link| link.arguments()).collect();
        let (name, title) = Title::of_call(title, body, !tables.is_empty());
        Some(Self {
            is_suite: links[..=at].iter().any(|link| tests.suites.has(link.name)),
            name,
            title,
            state: state.fold(unwritten, |all, one| one.within(&all)),
            body,
            tables,
        })
    }
}

fn declares(tests: &Tests, name: &str) -> bool {
    tests.calls.has(name) || tests.suites.has(name)
}

/// The call's chain, with aliases replaced by the framework's own names. `None` if the chain starts from an
/// expression, or from a function that the file defines.
fn spelled_out<'a>(node: Node<'a>, tests: &Tests) -> Option<Chain<'a>> {
    let mut chain = Chain::of(node);
    let first = *chain.links.first().filter(|_| chain.head.is_none())?;
    let meanings = first.node.meanings();
    let value = meanings.first().filter(|meaning| meaning.is(Role::Bind)).and_then(|binding| binding.value());
    if value
        .iter()
        .chain(&meanings)
        .any(|meaning| meaning.is(Role::Function) && !first.node.file.dialect.has_implicit_self)
    {
        return None;
    }
    let derived = value.and_then(|value| derived_from(value, tests));
    if let Some(name) = derived {
        chain.links[0].name = name;
    } else if !declares(tests, first.name)
        && let Some(import) = chain.unalias()
    {
        match (import.member.is_some(), import.module_name()) {
            (true, _) => drop(chain.links.remove(0)),
            (false, "ava" | "tape") => chain.links[0].name = "test",
            _ => {}
        }
    }
    Some(chain)
}

/// The declaring call behind `base.extend({ ... })`, `test.skipIf(isSlow)` or `isSlow ? it.skip : it`.
fn derived_from<'a>(value: Node<'a>, tests: &Tests) -> Option<&'a str> {
    let mut chain = Chain::of(if value.is(Role::If) { value.child(Slot::Body)? } else { value });
    let last = chain.last_name();
    if !(value.is(Role::If) || last == "extend" || tests.curried.has(last)) {
        return None;
    }
    chain.unalias();
    chain.names().into_iter().take(2).find(|name| declares(tests, name))
}

fn title_and_body<'a>(arguments: &[Node<'a>]) -> (Option<Node<'a>>, Option<Node<'a>>) {
    let first = arguments.first().copied();
    // Deno takes one object.
    if let [options] = arguments
        && options.is(Role::List)
    {
        let entry = |name| options.children().find(|entry| entry.name() == name);
        let value = |entry: Node<'a>| if entry.is(Role::Pair) { entry.value() } else { Some(entry) };
        return (entry("name").and_then(value), entry("fn").and_then(value));
    }
    let rest = || arguments.iter().copied().skip(1);
    let stands_for_function =
        |argument: &Node| matches!(argument.role(), Role::Name | Role::Member | Role::Call);
    let function = rest().chain(first).find(|argument| argument.is(Role::Function));
    (
        first.filter(|first| !matches!(first.role(), Role::Function | Role::Pair)),
        function.or_else(|| rest().rfind(stands_for_function)),
    )
}
