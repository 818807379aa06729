//! Follows a test's control flow, to tell which code runs and whether a failure there would fail the test.
//! Start at `Search::walk`, which visits each node with the [`Way`] that led to it.

use super::assertion::Assertion;
use super::way::Way;
use super::{Reason, Search};
use crate::syntax::{Chain, Node, Role, Slot};

/// Bounds the stack that nested code and nested helpers take together.
const MAX_DEPTH: u32 = 150;

impl<'a> Search<'a> {
    /// Handles a way to fail at `node`, and returns whether it would fail the test. When the search is
    /// listing assertions, this records the node and returns false, so that the search goes on.
    pub(super) fn reach(&mut self, node: Node<'a>, way: Way) -> bool {
        if let Some(listed) = &mut self.listed {
            listed.push((node, way));
            return false;
        }
        way.hindrance.is_none_or(|reason| self.note(reason, node, way))
    }

    /// Records what is wrong with the assertion at `node`. Returns false, since it does not count.
    pub(super) fn note(&mut self, reason: Reason, node: Node, way: Way) -> bool {
        self.flaw.get_or_insert_with(|| (reason, way.line.unwrap_or_else(|| node.line())));
        false
    }

    /// Searches `node`. Returns true if it can fail the test, or if it is unreadable or past the search's
    /// limits.
    pub(super) fn walk(&mut self, node: Node<'a>, way: Way) -> bool {
        if way.depth > MAX_DEPTH || self.is_exhausted() {
            return true;
        }
        let way = Way { depth: way.depth + 1, ..way };
        match node.role() {
            Role::Unreadable => true,
            Role::Literal | Role::Attribute => false,
            Role::Name | Role::Member | Role::Call => self.chain(node, way),
            Role::Assert => self.weigh(&Assertion::of_statement(node), node, way) || self.children(node, way),
            Role::Throw | Role::Check => (!way.is_guess && self.reach(node, way)) || self.children(node, way),
            Role::Type | Role::Bind if (node.file.dialect.asserts.is_type_check)(node) => {
                self.listed.is_none()
            }
            Role::Function | Role::Bind if is_local_function(node) => {
                // A local function that is used is searched at the place of use instead.
                let function = node.value().filter(|_| node.is(Role::Bind)).unwrap_or(node);
                node.mentions().all(|name| name.parent().is_some_and(only_silences))
                    && self.function(function, way.hindered(Reason::Unreachable))
            }
            Role::Bind if only_silences(node) => false,
            Role::Function | Role::Bind if self.is_never_called(node) => {
                self.function(node, way.hindered(Reason::Unreachable))
            }
            Role::Function => self.function(node, way.conditional()),
            Role::Bind | Role::Pair => {
                // A target can be verified too: `view.Received().Click += handler`.
                let runs = |part: &Node| {
                    part.slot() != Slot::Name || part.subtree().any(|inner| inner.is(Role::Call))
                };
                node.children().filter(runs).any(|part| self.walk(part, way))
            }
            Role::If | Role::Unless | Role::Loop => self.branch(node, way),
            Role::Binary => self.short_circuit(node, way),
            Role::Block | Role::Try => self.block(node, way),
            Role::With => self.with(node, way),
            Role::Case | Role::Catch => self.block(node, way.conditional()),
            _ => self.children(node, way),
        }
    }

    /// Whether `node` is a closure that is a statement of its own in the test, or Ruby's `lambda { }` in an
    /// unused variable.
    fn is_never_called(&self, node: Node<'a>) -> bool {
        if node.is(Role::Function) {
            let block = self.body.child(Slot::Body).filter(|body| body.is(Role::Block));
            return node.name().is_empty() && node.parent() == block;
        }
        node.value().is_some_and(|value| {
            matches!(Chain::of(value).names()[..], ["lambda" | "proc"] | ["Proc", "new"])
        }) && node.is_local_declaration()
            && node.mentions().next().is_none()
    }

    fn children(&mut self, node: Node<'a>, way: Way) -> bool {
        node.children().any(|child| self.walk(child, way))
    }

    /// Searches what a function does when it is called.
    pub(super) fn function(&mut self, function: Node<'a>, way: Way) -> bool {
        let is_code =
            |part: &Node| !matches!(part.slot(), Slot::Name | Slot::Parameters | Slot::Receiver | Slot::Type);
        function.children().filter(is_code).any(|part| self.walk(part, way))
    }

    /// Searches statements in order. In Ruby any block can have handlers, so this covers `try` as well.
    fn block(&mut self, block: Node<'a>, outer: Way) -> bool {
        let mut way = outer;
        if block.all(Role::Catch).next().is_some() {
            way = way.conditional();
        }
        let overrides = |finally: Node| {
            finally.subtree().any(|node| node.is(Role::Return) && self.always_leaves(finally))
        };
        if block.all(Role::Catch).any(swallows) || block.all(Role::Finally).any(overrides) {
            way = way.hindered(Reason::Swallowed);
        }
        let mut previous = None;
        for statement in block.children() {
            if matches!(statement.role(), Role::Catch | Role::Finally) {
                way = Way { is_conditional: way.is_conditional, ..outer };
            } else if let Some(previous) = previous.filter(|_| !block.is(Role::Try)) {
                way = self.after(previous, way);
            }
            if self.walk(statement, way) {
                return true;
            }
            previous = Some(statement);
        }
        false
    }

    /// The way to whatever follows `statement`.
    fn after(&self, statement: Node<'a>, way: Way) -> Way {
        let is_exit = |node: Node| matches!(node.role(), Role::Return | Role::Jump);
        if self.always_leaves(statement) {
            way.hindered(Reason::Unreachable)
        } else if statement.subtree().any(is_exit) {
            way.conditional()
        } else {
            way
        }
    }

    fn always_leaves(&self, statement: Node<'a>) -> bool {
        match statement.role() {
            Role::Return | Role::Jump | Role::Throw => true,
            Role::Block | Role::Try | Role::Finally => {
                statement.all(Role::Catch).next().is_none()
                    && statement.children().any(|inner| self.always_leaves(inner))
            }
            Role::If | Role::Unless => {
                let leaves = |slot| statement.child(slot).is_some_and(|part| self.always_leaves(part));
                leaves(Slot::Body) && (leaves(Slot::Else) || self.enters(statement) == Some(true))
            }
            _ => false,
        }
    }

    /// Whether the body of a branch or loop runs. `None` if that cannot be told without running the code.
    fn enters(&self, node: Node<'a>) -> Option<bool> {
        if let Some(condition) = node.child(Slot::Condition) {
            let truth = self.condition(condition).or_else(|| self.ends_at_once(node, condition));
            return truth.map(|truth| truth != node.is(Role::Unless));
        }
        let items = if node.kind() == "foreach_statement" { node.first() } else { None };
        let items = node.child(Slot::Value).or(items).filter(|_| node.is(Role::Loop))?;
        self.is_empty_list(items).then_some(false)
    }

    /// Returns `Some(false)` for a loop that never starts, such as `for (i = 0; i < 0; i++)`.
    fn ends_at_once(&self, node: Node<'a>, condition: Node<'a>) -> Option<bool> {
        let (counter, operator, bound) = condition.operation().filter(|_| node.is(Role::Loop))?;
        let start =
            node.first()?.subtree().find(|part| part.is(Role::Bind) && part.name() == counter.text())?;
        self.compare(start.value()?, operator, bound).filter(|&enters| !enters && bound.is(Role::Literal))
    }

    fn branch(&mut self, node: Node<'a>, way: Way) -> bool {
        let enters = self.enters(node);
        let (mut otherwise, inside) = (way.given(enters.map(|enters| !enters)), way.given(enters));
        node.children().any(|part| match part.slot() {
            Slot::Body if node.is(Role::Loop) => self.walk(part, inside.conditional()),
            Slot::Body => self.walk(part, inside),
            Slot::Else => {
                // Python and PHP put `elif` and `else` side by side.
                let way = if node.is(Role::Loop) { way.conditional() } else { otherwise };
                otherwise = otherwise.conditional();
                self.walk(part, way)
            }
            Slot::Condition => self.walk(part, way),
            _ => self.walk(part, way.conditional()),
        })
    }

    fn short_circuit(&mut self, node: Node<'a>, way: Way) -> bool {
        match node.operation() {
            Some((left, operator @ ("&&" | "and" | "||" | "or"), right)) => {
                let goes_on = self.condition(left).map(|truth| truth == matches!(operator, "&&" | "and"));
                self.walk(left, way) || self.walk(right, way.given(goes_on))
            }
            _ => self.children(node, way),
        }
    }

    /// Searches Python's `with`, treating `with suppress(AssertionError):` as a catch.
    fn with(&mut self, node: Node<'a>, mut way: Way) -> bool {
        node.children().any(|part| {
            let found = self.walk(part, way);
            if Chain::of(part).last_name() == "suppress" && names_failure(part) {
                way = way.hindered(Reason::Swallowed);
            }
            found
        })
    }
}

/// Whether `node` is a function with only a local name, which runs only where that name is used.
fn is_local_function(node: Node) -> bool {
    let is_function = node.is(Role::Function) || node.value().is_some_and(|value| value.is(Role::Function));
    is_function && node.is_local_declaration() && node.attributes().next().is_none()
}

/// Whether `node` is `_ = name`, which only silences a compiler's error about an unused variable.
fn only_silences(node: Node) -> bool {
    node.is(Role::Bind) && node.name() == "_" && node.value().is_some_and(|value| value.is(Role::Name))
}

/// Whether a handler catches failed assertions. If it then fails the test itself, the search finds that.
fn swallows(handler: Node) -> bool {
    let mut heading = handler.children().filter(|part| !part.is(Role::Block)).peekable();
    if heading.peek().is_none() {
        return handler.file.dialect.asserts.failures.has("_");
    }
    handler.all(Role::If).next().is_none() && heading.any(names_failure)
}

fn names_failure(node: Node) -> bool {
    node.subtree().any(|name| name.is(Role::Name) && node.file.dialect.asserts.failures.has(name.text()))
}
