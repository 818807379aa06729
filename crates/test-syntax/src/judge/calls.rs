//! Decides whether a call is an assertion that a framework or the settings define. Any other call is passed
//! on to `helpers`. Start at `Search::chain`.

use super::assertion::{Assertion, is_plain_name, is_taken_from_handle};
use super::helpers::{Use, is_named_as_assertion, is_used};
use super::way::Way;
use super::{Reason, Search};
use crate::names::{Names, fits_path};
use crate::syntax::{Chain, Import, Link, Node, Role, Slot};

impl<'a> Search<'a> {
    /// Searches a name, member or call, and all of its arguments. Returns true if any of that can fail the
    /// test.
    pub(super) fn chain(&mut self, node: Node<'a>, way: Way) -> bool {
        let written = Chain::of(node);
        // `promise.catch(() => {})` swallows every failure earlier in the chain.
        let caught = written.links.iter().rposition(|link| {
            let is_handler = |given: Node| given.is(Role::Function) || given.text().starts_with("console.");
            link.name == "catch" && link.arguments().any(is_handler)
        });
        let way_to =
            |index| if caught.is_some_and(|at| index < at) { way.hindered(Reason::Swallowed) } else { way };
        let is_idle = matches!(written.start(), Some((list, [walk, ..]))
            if Names("forEach each map").has(walk.name) && self.is_empty_list(list));
        self.callee(&written, node, way_to(0))
            || written.head.is_some_and(|head| match head.role() {
                Role::Function => self.function(head, way_to(0)),
                _ => self.walk(head, way_to(0)),
            })
            || written.links.iter().enumerate().any(|(index, link)| {
                let way = match link.name {
                    _ if is_idle => way.hindered(Reason::Unreachable),
                    // If the test then fails on the result, the search finds that.
                    "catch_unwind" => way.hindered(Reason::Swallowed),
                    _ => way_to(index),
                };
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
        if names.len() > 1 && asserts.inert.has_path(&names) {
            return false;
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
            self.counts_assertions |= chain.arguments().all(|count| count.text() != "0");
            false
        } else if is_listed(asserts.passes) {
            // Where a test without assertions fails, as in AVA, a `t.pass()` that may be skipped can fail it.
            if way.is_conditional { self.reach(node, way) } else { self.note(Reason::AlwaysTrue, node, way) }
        } else if self.is_left_open(&chain, node) {
            let reason = if node.is(Role::Call) { Reason::NoMatcher } else { Reason::MatcherNotCalled };
            self.note(reason, node, way)
        } else if is_listed(asserts.uncatchable) {
            self.reach(node, way.uncaught())
        } else if is_listed(asserts.checks)
            || is_type_assertion(&chain)
            || (assertion.is_none() && self.signals_end(&chain, node, way))
        {
            self.reach(node, way)
        } else {
            self.helpers(&Use { node, written, spelled: &chain, assertion }, way)
        }
    }

    /// Whether the settings name this call, or a call that it starts with.
    pub(super) fn is_configured(&self, names: &[&str]) -> bool {
        self.context.assertions().iter().any(|pattern| {
            (0..names.len())
                .any(|start| (start..names.len()).any(|end| fits_path(pattern, &names[start..=end])))
        })
    }

    /// Whether `node` is a handle: the object that a runner passes to a test to report through, like Go's
    /// `t`.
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

    /// Whether `name` holds a library's wrapper around the handle: `assert.New(t)`, `NewWithT(t)`.
    pub(super) fn is_made_from_handle(&self, name: Node<'a>) -> bool {
        let wraps = |value: Node<'a>| {
            let chain = Chain::of(value);
            Names("New New*WithT").has(chain.last_name())
                && chain.arguments().any(|given| self.is_handle(given))
        };
        name.meanings().into_iter().filter(|own| own.is(Role::Bind)).filter_map(Node::value).any(wraps)
    }

    /// Whether this calls or passes on the test's `done`, or a function from its table or fixtures,
    /// or asserts through its first parameter.
    fn signals_end(&self, chain: &Chain<'a>, node: Node<'a>, way: Way) -> bool {
        let Some(first) = chain.links.first().filter(|_| node.file.dialect.asserts.has_done_callback) else {
            return false;
        };
        let meanings = first.node.meanings();
        if !self.body.parameter_names().any(|parameter| meanings.contains(&parameter)) {
            return false;
        }
        match chain.links[..] {
            [only] if only.call.is_some() => way.is_conditional || only.arguments().next().is_some(),
            [only] => Names("done cb callback next").has(only.name) || is_taken_from_handle(only),
            [_, method] if method.name == "end" => way.is_conditional && self.is_handle(first.node),
            [_, method] => {
                method.call.is_some()
                    && !self.is_handle(first.node)
                    && self.body.parameters().eq(meanings)
                    && !self.declaration.text().contains(".each")
                    && (is_plain_name(method.name) || Names("*hrow*").has(method.name))
            }
            _ => false,
        }
    }

    /// Whether a check is never carried out: `mock.assert_called` without its call, or `pytest.raises(E)`
    /// without its `with`.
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

/// Whether `chain` looks like `assertEqual<A, B>(true)`, which compares types, whoever defines it.
fn is_type_assertion(chain: &Chain) -> bool {
    chain.links.iter().any(|link| {
        link.call.is_some_and(|call| call.all(Role::Type).next().is_some())
            && is_named_as_assertion(link.name)
    })
}
