//! Works out a test's [`State`] from its modifiers, options, attributes and body.
//!
//! Only unconditional marks count here: a test that is skipped under some condition is still active.

use crate::syntax::{Chain, Link, Node, Role, Slot};

/// Whether a test runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// The test runs, at least under some condition.
    #[default]
    Active,
    /// The test never runs.
    Skipped {
        /// The reason that the skip gives, if any.
        reason: Option<String>,
    },
    /// The test is declared as not yet written.
    Todo,
    /// The test runs, and keeps unfocused tests from running.
    Focused,
}

impl State {
    /// Combines this state with `outer`, the state of an enclosing suite or of another mark.
    pub(super) fn within(self, outer: &Self) -> Self {
        match (&self, outer) {
            (Self::Active, _)
            | (Self::Focused, Self::Skipped { .. } | Self::Todo)
            | (Self::Skipped { reason: None }, Self::Skipped { .. }) => outer.clone(),
            _ => self,
        }
    }

    /// The state that the mark `name` gives, with a reason from within `detail`.
    fn of_mark(name: &str, at: Node, detail: Option<Node>) -> Self {
        let tests = &at.file.dialect.tests;
        if tests.skip.has(name) {
            Self::skipped(detail)
        } else if tests.todo.has(name) {
            Self::Todo
        } else if tests.focus.has(name) {
            Self::Focused
        } else {
            Self::Active
        }
    }

    fn skipped(detail: Option<Node>) -> Self {
        let text = detail.and_then(|detail| detail.subtree().find(|node| node.is(Role::Text)));
        let reason = text.map(|text| text.unquoted().trim().to_owned());
        Self::Skipped { reason: reason.filter(|reason| !reason.is_empty()) }
    }

    /// The state that a modifier gives: `skip` in `it.skip(...)` or, if `is_trailing`, in
    /// `it(...)->skip('why')`.
    pub(super) fn of_link(link: Link, is_trailing: bool) -> Self {
        let detail = link.arguments().next().filter(|_| is_trailing);
        match link.name {
            "skipIf" if link.arguments().next().is_some_and(is_true) => Self::skipped(None),
            _ if detail.is_some_and(|detail| !is_true(detail)) => Self::Active,
            name => Self::of_mark(name, link.node, detail),
        }
    }

    /// The state that an option gives: `{ skip: 'why' }`, `:focus`, `Skip = "why"`, `enabled = false`.
    pub(super) fn of_option(option: Node) -> Self {
        match (option.role(), option.value()) {
            (Role::List, _) => {
                option.all(Role::Pair).fold(Self::Active, |all, one| Self::of_option(one).within(&all))
            }
            (Role::Pair, Some(value)) if option.name() == "enabled" && value.text() == "false" => {
                Self::skipped(None)
            }
            (Role::Pair | Role::Bind, Some(value)) if is_true(value) && !option.name().is_empty() => {
                Self::of_mark(option.name(), option, Some(value))
            }
            (Role::Pair, Some(value)) if value.is(Role::Bind) => Self::of_option(value),
            (Role::Literal, _) => Self::of_mark(option.unquoted(), option, None),
            _ => Self::Active,
        }
    }

    /// The state that an attribute gives: `@pytest.mark.skip`, `#[ignore = "why"]`, `[Fact(Skip = "why")]`.
    pub(super) fn of_attribute(attribute: Node) -> Self {
        let mut chain = Chain::of(attribute);
        chain.unalias();
        let name = chain.last_name();
        if name.eq_ignore_ascii_case("skipif")
            && chain.arguments().next().is_some_and(|first| first.text() == "True")
        {
            return Self::skipped(Some(attribute));
        }
        let options = chain.arguments().filter(|_| attribute.kind() != "decorator").map(Self::of_option);
        options.fold(Self::of_mark(name, attribute, Some(attribute)), |all, one| one.within(&all))
    }

    /// The state that `pytestmark = pytest.mark.skip` gives to a file or class.
    pub(super) fn of_module(module: Node) -> Self {
        let bindings = module.child(Slot::Body).unwrap_or(module).all(Role::Bind);
        let marks = bindings.filter(|binding| binding.name() == "pytestmark").filter_map(Node::value);
        let each =
            marks.flat_map(|marks| marks.children().filter(move |_| marks.is(Role::List)).chain([marks]));
        each.fold(Self::Active, |all, mark| Self::of_attribute(mark).within(&all))
    }

    /// The state that a test's body gives by always skipping itself, as with `t.Skip("why")`.
    pub(super) fn of_body(function: Option<Node>) -> Self {
        let Some(body) = function.and_then(|function| function.child(Slot::Body)) else {
            return Self::Active;
        };
        let tests = &body.file.dialect.tests;
        let statements = body.children().filter(|_| body.is(Role::Block)).chain([body]);
        let can_leave = |statement: &Node| {
            statement.is(Role::If) && statement.subtree().any(|node| node.is(Role::Return))
        };
        for statement in statements.take_while(|statement| !can_leave(statement)) {
            let is_wrapped = matches!(statement.role(), Role::Throw | Role::Return);
            let call = if is_wrapped { statement.first().unwrap_or(statement) } else { statement };
            if !matches!(call.role(), Role::Call | Role::Name) {
                continue;
            }
            let chain = Chain::of(call);
            let names = if statement.is(Role::Throw) { vec![chain.last_name()] } else { chain.names() };
            let is_certain =
                || chain.links.last().and_then(|link| link.arguments().next()).is_none_or(is_reason);
            if tests.skip_calls.has_path(&names) && is_certain() {
                return Self::skipped(Some(call));
            } else if tests.todo_calls.has_path(&names) && is_certain() {
                return Self::Todo;
            }
        }
        Self::Active
    }
}

fn is_true(node: Node) -> bool {
    node.is(Role::Text) || node.text().eq_ignore_ascii_case("true")
}

fn is_reason(argument: Node) -> bool {
    is_true(argument) || argument.is(Role::Pair) || argument.is(Role::List)
}
