//! Decides what a call is: an assertion, a helper to look into, or neither.

use super::assertion::{Assertion, is_plain_name};
use super::flow::Way;
use super::resolve::Meaning;
use super::{Reason, Search, is_empty};
use crate::suite::names::{Names, fits_path, words};
use crate::suite::syntax::{Chain, Import, Link, Node, Role, Slot};

/// Words that mark a call as an assertion, where its code is out of sight.
const ASSERTING: Names = Names("assert asserts expect expects verify refute");
/// Words that do so at the start of a test class's own method.
const CHECKING: Names = Names("check ensure validate compare test should must fail");

impl<'a> Search<'a> {
    /// Searches the test's body, which may be the name of a function or a wrapper around one.
    pub(super) fn in_body(&mut self) -> bool {
        let (body, way) = (self.body, Way::default());
        let is_wrapper = body.subtree().any(|node| node.is(Role::Function));
        if body.is(Role::Function) {
            self.function(body, way)
        } else if is_wrapper {
            self.walk(body, way)
        } else {
            let functions = self.meaning(body, 0).functions();
            functions.is_empty()
                || functions.into_iter().any(|function| self.enter(function, None, body, way))
        }
    }

    /// Searches what stands around the body: attributes, modifiers, fixtures and comments.
    pub(super) fn in_declaration(&mut self) -> bool {
        let (test, way) = (self.declaration, Way::default());
        let asserts = &test.file.dialect.asserts;
        let chains = test.attributes().chain(test.is(Role::Call).then_some(test)).map(Chain::of);
        let expects = |chain: &Chain| {
            let keys = chain.arguments().flat_map(Node::subtree).filter(|key| key.slot() == Slot::Name);
            let keys = keys.filter(|_| !test.is(Role::Call)).map(Node::text);
            chain.names().into_iter().chain(keys).any(|name| asserts.expectations.has(name))
        };
        (asserts.is_checked)(test)
            || { chains }.any(|chain| expects(&chain) || self.is_configured(&chain.names()))
            || test.attributes().filter_map(|attribute| Chain::of(attribute).links.first().copied()).any(
                |first| {
                    first
                        .node
                        .meanings()
                        .into_iter()
                        .any(|own| own.is(Role::Function) && self.enter(own, None, first.node, way))
                },
            )
            || self.body.parameters().any(|parameter| self.in_teardown(parameter))
    }

    /// What a fixture does after its `yield` checks the test that used it.
    fn in_teardown(&mut self, parameter: Node<'a>) -> bool {
        let way = Way::default().from(parameter);
        self.fixture(parameter, 0)
            .functions()
            .into_iter()
            .filter_map(|fixture| fixture.child(Slot::Body))
            .any(|body| {
                let before = |statement: &Node| statement.subtree().all(|node| node.kind() != "yield");
                body.children().skip_while(before).skip(1).any(|statement| self.walk(statement, way))
            })
    }

    /// Searches a name, member or call, and everything that it is given.
    pub(super) fn chain(&mut self, node: Node<'a>, way: Way) -> bool {
        let written = Chain::of(node);
        // `promise.catch(() => {})` takes every failure before it.
        let caught = written.links.iter().rposition(|link| {
            link.name == "catch" && link.arguments().any(|handler| handler.is(Role::Function))
        });
        let is_dropped = written.links.iter().any(|link| link.name == "catch_unwind") && is_dropped(node);
        let way_to = |index| {
            if is_dropped || caught.is_some_and(|at| index < at) {
                way.hindered(Reason::Swallowed)
            } else {
                way
            }
        };
        let is_idle = written.head.is_some_and(|head| self.is_empty_list(head))
            && written.links.first().is_some_and(|link| Names("forEach each map").has(link.name));
        self.callee(&written, node, way_to(0))
            || written.head.is_some_and(|head| match head.role() {
                Role::Function => self.function(head, way_to(0)),
                _ => self.walk(head, way_to(0)),
            })
            || written.links.iter().enumerate().any(|(index, link)| {
                let way = if is_idle { way.hindered(Reason::Unreachable) } else { way_to(index) };
                let odd_part = Some(link.node).filter(|part| !matches!(part.role(), Role::Name | Role::Call));
                link.arguments().chain(odd_part).any(|argument| self.walk(argument, way))
            })
    }

    fn callee(&mut self, written: &Chain<'a>, node: Node<'a>, way: Way) -> bool {
        let asserts = &node.file.dialect.asserts;
        let mut chain = written.clone();
        let import = chain.unalias();
        let names = chain.names();
        let is_listed = |list: Names| {
            (0..names.len()).any(|at| is_used(&chain, at, node) && list.has_path(&names[..=at]))
        };
        if self.is_configured(&written.names()) || self.is_configured(&names) {
            return self.reach(node, way);
        }
        let assertion = self.assertion(&chain, node, import.is_some());
        let is_recorded =
            |link: &Link| link.name == "soft" || (self.is_handle(link.node) && !names.contains(&"assert"));
        let way =
            if assertion.is_some() && chain.links.iter().any(is_recorded) { way.uncaught() } else { way };
        if let Some(assertion) = &assertion
            && self.flaw_of(assertion).is_none()
            && is_framework(assertion, &chain, import)
        {
            return self.reach(node, way);
        }
        if is_listed(asserts.counts) {
            self.counts_assertions = true;
            false
        } else if is_listed(asserts.passes) {
            // Where a test without assertions fails, one that is not reached is a failure.
            if way.is_conditional { self.reach(node, way) } else { self.note(Reason::AlwaysTrue, node, way) }
        } else if self.is_left_open(&chain, node) {
            self.note(
                if node.is(Role::Call) { Reason::NoMatcher } else { Reason::MatcherNotCalled },
                node,
                way,
            )
        } else if is_listed(asserts.uncatchable) {
            self.reach(node, way.uncaught())
        } else if is_listed(asserts.checks)
            || is_type_assertion(&chain)
            || self.signals_end(&chain, node, way)
        {
            self.reach(node, way)
        } else {
            self.helpers(written, &chain, assertion.as_ref(), node, way)
        }
    }

    /// Looks into what each link calls. One whose code is out of sight goes by its name.
    fn helpers(
        &mut self,
        written: &Chain<'a>,
        spelled: &Chain<'a>,
        assertion: Option<&Assertion<'a>>,
        node: Node<'a>,
        way: Way,
    ) -> bool {
        let is_passed = node.parent().is_some_and(|parent| parent.is(Role::Arguments));
        if !(node.is(Role::Call)
            || is_passed
            || written.links.iter().any(|link| link.call.is_some())
            || self.is_discarded(node))
        {
            let own = written.links.first().map(|link| link.node.meanings()).unwrap_or_default();
            return own.into_iter().any(|definition| self.mentioned(definition, node, way));
        }
        let mut meaning = Meaning::Unknown(None);
        for (at, &link) in written.links.iter().enumerate() {
            let is_first = at == 0 && written.head.is_none();
            meaning = if is_first { self.name(link.node, 0) } else { self.member(meaning, link.name, 0) };
            if !is_used(written, at, node) {
                continue;
            }
            let is_exact =
                matches!(meaning, Meaning::Found { is_exact: true, .. }) && !meaning.functions().is_empty();
            let way_in = if link.call.is_some() { way } else { way.conditional() };
            let called: Vec<_> = meaning.functions().into_iter().chain(meaning.constructors()).collect();
            if called.into_iter().any(|function| self.enter(function, is_exact.then_some(link), node, way_in))
            {
                return true;
            }
            let is_last = at + 1 == written.links.len();
            let is_ours = is_exact || matches!(meaning, Meaning::Product);
            if let Some(assertion) = assertion {
                let opens_chain = is_exact && at == 0;
                if opens_chain && !is_last && self.weigh(assertion, node, way) {
                    return true;
                }
                if is_last && !opens_chain && (!is_ours || assertion.is_fluent) {
                    return self.weigh(assertion, node, way);
                }
            } else if !is_exact {
                // The first link goes by the name behind its alias.
                let own = spelled
                    .links
                    .len()
                    .checked_sub(written.links.len() - at)
                    .map_or(link, |at| spelled.links[at]);
                if self.goes_by_name(Link { name: own.name, ..link }, written, at, &meaning)
                    && self.reach(node, way)
                {
                    return true;
                }
                if !is_first && !is_ours && link.call.is_some() && self.guess(link, node, way) {
                    return true;
                }
            }
            meaning = if link.call.is_some() { meaning.result() } else { meaning };
        }
        written.links.first().is_some_and(|first| {
            first.node.meanings().into_iter().any(|own| {
                own.value().is_some_and(|value| value.is(Role::List)) && self.mentioned(own, node, way)
            })
        })
    }

    /// A function or table that is only mentioned may be called by whatever gets it.
    fn mentioned(&mut self, definition: Node<'a>, at: Node<'a>, way: Way) -> bool {
        let value = if definition.is(Role::Bind) { definition.value() } else { Some(definition) };
        let tables = value.filter(|value| matches!(value.role(), Role::Function | Role::List));
        let mut functions = tables.into_iter().flat_map(Node::subtree).filter(|node| node.is(Role::Function));
        functions.any(|function| self.enter(function, None, at, way.conditional()))
    }

    /// Searches the methods of test code that have the link's name, when its receiver is not known.
    fn guess(&mut self, link: Link<'a>, at: Node<'a>, way: Way) -> bool {
        let mut way = way;
        way.is_guess = true;
        self.namesakes(link).into_iter().any(|method| self.enter(method, None, at, way))
    }

    /// Searches a helper that is called at `at`, with the arguments of `call` if they are surely its own.
    fn enter(&mut self, function: Node<'a>, call: Option<Link<'a>>, at: Node<'a>, way: Way) -> bool {
        if function == self.body || self.entered.contains(&function) {
            return false;
        }
        // `fn is_send<T: Send>() {}` is checked by the compiler.
        let is_generic = function.children().any(|part| part.kind() == "type_parameters")
            || function.text().contains(": impl ");
        if is_generic && is_empty(function) && function.child(Slot::Body).is_some() {
            return true;
        }
        let known = self.given.len();
        let parameters: Vec<_> =
            function.parameters().filter(|name| !Names("*self cls").has(name.text())).collect();
        let arguments: Vec<_> = call.into_iter().flat_map(Link::arguments).collect();
        let is_positional = |argument: &Node| {
            !argument.is(Role::Pair)
                && argument.slot() != Slot::Name
                && !argument.text().starts_with(['*', '.'])
        };
        let is_variadic = function.child(Slot::Parameters).is_some_and(|list| {
            Names("*...* *params*").has(list.text()) || list.children().any(|one| one.text().starts_with('*'))
        });
        if parameters.len() == arguments.len() && arguments.iter().all(is_positional) && !is_variadic {
            self.given.extend(parameters.into_iter().zip(arguments));
        }
        self.entered.push(function);
        let way = if self.body.holds(function) { way } else { way.from(at) };
        let found = self.function(function, way);
        self.entered.pop();
        self.given.truncate(known);
        found
    }

    fn goes_by_name(&self, link: Link<'a>, chain: &Chain<'a>, at: usize, meaning: &Meaning<'a>) -> bool {
        let asserts = &link.node.file.dialect.asserts;
        if link.arguments().any(|argument| self.is_handle(argument)) && !asserts.inert.has(link.name) {
            // Whatever is given the test can fail it. Before the project is read, that is not yet known.
            return self.reads_project || !self.has_left_file.get();
        }
        let is_variable = link.call.is_none() && at == 0 && !link.node.meanings().is_empty();
        if matches!(meaning, Meaning::Product) || is_variable || asserts.inert.has(link.name) {
            return false;
        }
        let root = chain.links[0].node;
        let from_tests =
            |import: &Import| words(&import.module).any(|word| Names("*test* helper* support").has(&word));
        let is_own = match at {
            _ if chain.head.is_some() || link.call.is_none() => false,
            0 => root.file.import(root.text()).is_none_or(from_tests),
            _ => at == 1 && (root.is_self() || root.file.import(root.text()).is_some_and(from_tests)),
        };
        let mut words = words(link.name).peekable();
        let is_named = (is_own && words.peek().is_some_and(|first| CHECKING.has(first)))
            || words.any(|word| ASSERTING.has(&word));
        is_named
            && !self.is_product(link.node)
            && !matches!(meaning, Meaning::Unknown(Some(root)) if self.is_product(*root))
    }

    /// Whether the settings name this call, or a call that it starts with.
    fn is_configured(&self, names: &[&str]) -> bool {
        self.context.assertions().iter().any(|pattern| {
            (0..names.len())
                .any(|start| (start..names.len()).any(|end| fits_path(pattern, &names[start..=end])))
        })
    }

    /// Whether `node` is what a runner hands a test to report through, as Go's and AVA's `t`.
    pub(super) fn is_handle(&self, node: Node<'a>) -> bool {
        let asserts = &node.file.dialect.asserts;
        if asserts.handles.0.is_empty() {
            return false;
        }
        let name = if node.is(Role::Name) { node.text() } else { Chain::of(node).last_name() };
        let is_declared = |parameter: &Node<'a>| {
            let declared = parameter.parent().and_then(|parameter| parameter.child(Slot::Type));
            parameter.is(Role::Name)
                && declared.is_some_and(|declared| asserts.handle_types.has(declared.text()))
        };
        let is_suite =
            || self.body.child(Slot::Receiver).and_then(Node::first).is_some_and(|own| own.name() == name);
        asserts.handles.has(name)
            || (node.is(Role::Name) && (node.meanings().iter().any(is_declared) || is_suite()))
    }

    /// Whether this calls or passes on the test's `done`, or a function from its table or fixtures,
    /// or asserts through its first parameter.
    fn signals_end(&self, chain: &Chain<'a>, node: Node<'a>, way: Way) -> bool {
        let Some(first) = chain.links.first().filter(|_| node.file.dialect.asserts.has_done_callback) else {
            return false;
        };
        let meanings = first.node.meanings();
        if !self.body.parameters().any(|parameter| meanings.contains(&parameter)) {
            return false;
        }
        match chain.links[..] {
            [only] if only.call.is_some() => way.is_conditional || only.arguments().next().is_some(),
            [only] => Names("done cb callback next").has(only.name),
            [_, method] => {
                method.call.is_some()
                    && !self.is_handle(first.node)
                    && self.body.parameters().count() == 1
                    && !self.declaration.text().contains(".each")
                    && is_plain_name(method.name)
            }
            _ => false,
        }
    }

    /// `mock.assert_called` without its call, or `pytest.raises(E)` without its `with`.
    fn is_left_open(&self, chain: &Chain<'a>, node: Node<'a>) -> bool {
        let asserts = &node.file.dialect.asserts;
        let Some(last) = chain.links.last().filter(|_| self.is_discarded(node)) else { return false };
        if last.call.is_some() {
            return asserts.context_managers.has(last.name)
                && last.arguments().filter(|argument| !argument.is(Role::Pair)).count() == 1
                && !last.arguments().any(|argument| argument.text().starts_with('*'));
        }
        let names = chain.names();
        !asserts.bare_names_call
            && names.len() > 1
            && (last.name.starts_with("assert") || asserts.namespaces.has(names[names.len() - 2]))
    }
}

/// Whether the link is called, or is what the whole chain hands on, as in `.catch(t.fail)`.
fn is_used(chain: &Chain, at: usize, node: Node) -> bool {
    let is_handed_on =
        || node.parent().is_some_and(|parent| matches!(parent.role(), Role::Arguments | Role::Block));
    chain.links[at].call.is_some() || (at + 1 == chain.links.len() && is_handed_on())
}

/// Whether an assertion is surely a framework's own, so that no other file needs to be read.
fn is_framework(assertion: &Assertion, chain: &Chain, import: Option<&Import>) -> bool {
    let (Some(first), Some(last)) = (chain.links.first(), chain.links.last()) else { return true };
    let asserts = &first.node.file.dialect.asserts;
    if let Some(import) = import {
        return assertion.is_fluent || asserts.libraries.has(&import.module);
    }
    let is_bare = chain.links.len() == 1 || first.node.is_self();
    let is_own = |link: &Link| link.node.file.definitions(link.name).next().is_some();
    assertion.is_fluent || !is_bare || (asserts.needs_no_import && !is_own(last))
}

/// `assertEqual<A, B>(true)` compares types, whoever defines it.
fn is_type_assertion(chain: &Chain) -> bool {
    chain.links.iter().any(|link| {
        link.call.is_some_and(|call| call.all(Role::Type).next().is_some())
            && words(link.name).any(|word| ASSERTING.has(&word))
    })
}

/// Whether a result is thrown away: `f();`, `let _ = f();` or `f().ok();`.
fn is_dropped(node: Node) -> bool {
    Names("catch_unwind ok").has(Chain::of(node).last_name())
        && node.parent().is_some_and(|parent| match parent.role() {
            Role::Bind => parent.mentions().next().is_none(),
            role => role == Role::Block && parent.children().last() != Some(node),
        })
}
