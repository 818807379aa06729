//! Works out what can be known about an expression without running it: whether it is a constant, always true,
//! or the same as another.
//!
//! `weigh` uses this to find assertions that cannot fail, and `flow` to find dead branches. Start at
//! `Search::settled` and `Search::truth`.

use super::Search;
use crate::names::{Names, words};
use crate::syntax::{Chain, Node, Role, Slot};

/// `a = b; b = c` is followed this far.
const MAX_HOPS: usize = 8;

impl<'a> Search<'a> {
    /// What a name was set to, if nothing can have changed it since. Otherwise the node itself.
    pub(super) fn settled(&self, mut node: Node<'a>) -> Node<'a> {
        for _ in 0..MAX_HOPS {
            let Some(value) = self.source(node) else { break };
            node = value;
        }
        node
    }

    fn source(&self, name: Node<'a>) -> Option<Node<'a>> {
        if !name.is(Role::Name) || self.is_exhausted() {
            return None;
        }
        let [definition] = name.meanings()[..] else { return None };
        let value = match self.given.iter().rfind(|(parameter, _)| *parameter == definition) {
            Some(&(_, argument)) => argument,
            None if is_set_once(definition) && definition.bytes().end <= name.bytes().start => {
                definition.value()?
            }
            None => return None,
        };
        let is_stable = match value.role() {
            Role::Name if definition.is(Role::Bind) => {
                matches!(value.meanings()[..], [source] if is_set_once(source) && is_only_read(source, None))
            }
            Role::Name | Role::Literal | Role::Text | Role::List | Role::Unary | Role::Binary => true,
            _ => definition.is(Role::Name),
        };
        (is_stable && is_only_read(definition, Some(value).filter(|value| value.is(Role::List))))
            .then_some(value)
    }

    /// Whether the value of `node` depends on literals alone.
    pub(super) fn is_constant(&self, node: Node<'a>) -> bool {
        let mut parts = vec![node];
        while let Some(part) = parts.pop() {
            let part = self.settled(part);
            match part.role() {
                Role::Literal => {}
                Role::Text if part.first().is_none() => {}
                Role::List | Role::Pair | Role::Unary | Role::Binary if !self.is_exhausted() => {
                    let is_label = |key: &Node| {
                        part.is(Role::Pair)
                            && key.slot() == Slot::Name
                            && key.is(Role::Name)
                            && key.kind() != "identifier"
                    };
                    let is_plain_type =
                        |kind: &Node| kind.slot() == Slot::Type && Names("[* map[* int").has(kind.text());
                    parts.extend(part.children().filter(|part| !is_label(part) && !is_plain_type(part)));
                }
                _ if self.is_exhausted() => return false,
                _ if is_subscript(part) => parts.extend(part.children()),
                Role::Member if self.is_entry(part) => parts.extend(part.first()),
                Role::Name | Role::Member | Role::Call => match builtin_inputs(part) {
                    Some(inputs) => parts.extend(inputs),
                    None => return false,
                },
                _ => return false,
            }
        }
        true
    }

    /// Whether `member` is `a.b`, where `a` is an object literal with the key `b`.
    fn is_entry(&self, member: Node<'a>) -> bool {
        let key = member.children().last().map(Node::text);
        member
            .first()
            .is_some_and(|object| self.settled(object).all(Role::Pair).any(|entry| Some(entry.name()) == key))
    }

    /// Whether `node` is known to be an empty list or range.
    pub(super) fn is_empty_list(&self, node: Node<'a>) -> bool {
        let node = self.settled(node);
        (node.is(Role::List) && is_bare(node)) || Names("range(0) 0..0").has(node.text())
    }

    /// Whether `a` and `b` are the same variable or field. Two identical calls count as different values,
    /// since comparing them is how caches are tested.
    pub(super) fn is_same(&self, a: Node<'a>, b: Node<'a>) -> bool {
        let is_place = |node: Node| {
            node.subtree().any(|part| part.is(Role::Name))
                && node.subtree().all(|part| {
                    matches!(part.role(), Role::Name | Role::Member | Role::Literal | Role::Text)
                        || is_subscript(part)
                        || part.kind() == "reference_expression"
                })
                && !is_bare_call(node)
        };
        let are_equal =
            |a: Node<'a>, b: Node<'a>| a.text() == b.text() && a.owner() == b.owner() && is_place(a);
        let (left, right) = (self.settled(a), self.settled(b));
        (are_equal(a, b) || are_equal(left, right)) && ![a, b, left, right].into_iter().any(Node::is_awaited)
    }

    /// Like [`Self::truth`], for a branch's condition. `None` if the condition uses a helper's parameter,
    /// since a default or a named argument would be misread.
    pub(super) fn condition(&self, node: Node<'a>) -> Option<bool> {
        let is_given = |name: Node| self.given.iter().any(|(parameter, _)| parameter.text() == name.text());
        if node.subtree().any(|name| name.is(Role::Name) && is_given(name)) { None } else { self.truth(node) }
    }

    /// Whether `node` is truthy. `None` unless the answer is known to be the same in every run.
    pub(super) fn truth(&self, node: Node<'a>) -> Option<bool> {
        self.truth_within(node, 0)
    }

    fn truth_within(&self, node: Node<'a>, depth: usize) -> Option<bool> {
        let node = Some(self.settled(node)).filter(|_| depth < MAX_HOPS)?;
        let truth = |node| self.truth_within(node, depth + 1);
        match node.role() {
            Role::Literal => {
                Some(!Names("false null nil none undefined 0 0.0").has(&node.text().to_ascii_lowercase()))
            }
            Role::Text if node.first().is_none() => Some(!node.unquoted().is_empty()),
            Role::Text => {
                let holes: usize = node.children().map(|hole| hole.text().len()).sum();
                (node.unquoted().len() > holes).then_some(true)
            }
            Role::List => node.children().any(|item| !item.text().starts_with(['*', '.'])).then_some(true),
            Role::Name => is_caught_error(node).then_some(true),
            Role::Call => self.truth_of_call(&Chain::of(node)),
            Role::Unary => truth(negated(node)?).map(|truth| !truth),
            Role::Binary => match node.operation()? {
                (a, operator @ ("||" | "or" | "&&" | "and"), b) => {
                    let decisive = matches!(operator, "||" | "or");
                    match (truth(a), truth(b)) {
                        (a, b) if a == Some(decisive) || b == Some(decisive) => Some(decisive),
                        (Some(_), Some(_)) => Some(!decisive),
                        _ => self.are_opposites(a, b).then_some(decisive),
                    }
                }
                (a, operator, b) => self.compare(a, operator, b),
            },
            _ => node.file.dialect.asserts.truthy.has(node.kind()).then_some(true),
        }
    }

    fn truth_of_call(&self, call: &Chain<'a>) -> Option<bool> {
        let (names, arguments): (_, Vec<_>) = (call.names(), call.arguments().collect());
        let holds = match (&names[..], &arguments[..]) {
            (["isinstance"], [_, class]) => class.text() == "object",
            (["reflect", "DeepEqual"] | ["Object", "is"], &[a, b]) => self.is_same(a, b),
            // Python's mocks have no such assertions, so the call returns another mock, which is truthy.
            ([_, .., "called_once_with" | "called_with"], _) => true,
            _ => false,
        };
        holds.then_some(true)
    }

    /// The value of a number, or of one addition, subtraction or multiplication of whole numbers.
    fn number(&self, node: Node<'a>) -> Option<f64> {
        let node = Some(self.settled(node)).filter(|_| !self.is_exhausted())?;
        let literal = |node: Node| node.text().parse::<f64>().ok().filter(|_| !node.is(Role::Name));
        let Some((a, operator, b)) = node.operation() else { return literal(node) };
        let (a, b) = (literal(self.settled(a))?, literal(self.settled(b))?);
        // Fractions round differently from one language to the next.
        let result =
            [("+", a + b), ("-", a - b), ("*", a * b)].into_iter().find(|&(sign, _)| sign == operator);
        result.map(|(_, result)| result).filter(|_| a.fract() == 0.0 && b.fract() == 0.0)
    }

    /// Whether two conditions are opposites: `x` and `!x`, or `a == b` and `a != b`.
    fn are_opposites(&self, a: Node<'a>, b: Node<'a>) -> bool {
        if let (Some((a1, first, a2)), Some((b1, second, b2))) = (a.operation(), b.operation()) {
            let is_alike = |a, b| self.is_same(a, b) || (self.is_constant(a) && a.text() == b.text());
            let pairs =
                [("==", "!="), ("===", "!=="), ("is", "is not"), ("in", "not in"), ("<", ">="), (">", "<=")];
            return (pairs.contains(&(first, second)) || pairs.contains(&(second, first)))
                && is_alike(a1, b1)
                && is_alike(a2, b2);
        }
        let is_either = |a: Node, b: Node, (yes, no)| {
            a.text().strip_suffix(yes).is_some_and(|value| b.text().strip_suffix(no) == Some(value))
        };
        [(a, b), (b, a)].into_iter().any(|(a, b)| {
            negated(a).is_some_and(|a| a.text() == b.text())
                || [(".is_ok()", ".is_err()"), (".is_some()", ".is_none()")]
                    .into_iter()
                    .any(|pair| is_either(a, b, pair))
        })
    }

    /// The outcome of `a operator b`, if that is the same in every run.
    pub(super) fn compare(&self, a: Node<'a>, operator: &str, b: Node<'a>) -> Option<bool> {
        let (left, right) = (self.settled(a), self.settled(b));
        let is_plain =
            |node: Node| matches!(node.role(), Role::Literal | Role::Text) && node.first().is_none();
        let order = match (self.number(left), operator, self.number(right)) {
            (Some(left), _, Some(right)) => left.partial_cmp(&right)?,
            (None, ">=" | "<", Some(bound)) if bound <= 0.0 && is_size(left) => {
                return Some(operator == ">=");
            }
            (None, ">", Some(bound)) if bound < 0.0 && is_size(left) => return Some(true),
            (Some(bound), "<=" | ">", None) if bound <= 0.0 && is_size(right) => {
                return Some(operator == "<=");
            }
            _ if is_plain(left) && left.text() == right.text() => std::cmp::Ordering::Equal,
            _ if self.is_same(a, b) && (!operator.starts_with("is") || left.is(Role::Name)) => {
                std::cmp::Ordering::Equal
            }
            _ => return None,
        };
        Some(match operator {
            "==" | "===" | "is" => order.is_eq(),
            "!=" | "!==" | "is not" => order.is_ne(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            _ => return None,
        })
    }
}

/// Whether a bare Ruby name is a method call. It is, unless it is a variable or `RSpec` memoises its value.
fn is_bare_call(name: Node) -> bool {
    name.file.dialect.asserts.bare_names_call
        && !Names("@* subject").has(name.text())
        && name.meanings().iter().all(|meaning| meaning.is(Role::Function))
        && !name.file.root().text().contains(&format!("let(:{})", name.text()))
}

/// The inputs of a chain that calls only the standard library, such as `len([1])` or `'a'.length`. `None` for
/// any other chain.
fn builtin_inputs(node: Node<'_>) -> Option<Vec<Node<'_>>> {
    let (chain, asserts) = (Chain::of(node), &node.file.dialect.asserts);
    if let Some((subject, [member])) = chain.start()
        && asserts.builtins.has_path(&["_", member.name])
    {
        return Some(member.arguments().chain([subject]).collect());
    }
    let first = chain.links.first().filter(|_| chain.head.is_none())?;
    let is_standard = asserts.builtins.has_path(&chain.names())
        && first.node.meanings().is_empty()
        && node.file.import(first.name).is_none_or(|import| asserts.libraries.has(&import.module));
    is_standard.then(|| chain.arguments().collect())
}

fn is_subscript(node: Node) -> bool {
    Names("subscript* index_expression element_* array_access").has(node.kind())
}

/// Whether a list has no items.
fn is_bare(list: Node) -> bool {
    list.children().all(|part| part.slot() == Slot::Type)
}

/// Whether `name` is the `e` of an enclosing `catch (e)`.
fn is_caught_error(name: Node) -> bool {
    let caught = name.enclosing(Role::Catch).and_then(|handler| handler.child(Slot::Parameters));
    caught.is_some_and(|caught| caught.text() == name.text() && caught.owner() == name.owner())
}

/// The operand of `!x` or `not x`.
fn negated(node: Node) -> Option<Node> {
    node.first().filter(|_| node.is(Role::Unary) && Names("!* not*").has(node.text()))
}

/// Whether `node` is a size, which is never below zero: `len(x)`, `x.length`, `x.size()`.
fn is_size(node: Node) -> bool {
    let chain = Chain::of(node);
    let is_variable = node.is(Role::Name);
    !is_variable && Names("len length Length size count Count").has(chain.last_name())
}

/// Whether `binding` declares a local variable outside any branch or loop of its function.
fn is_set_once(binding: Node) -> bool {
    let owner = binding.owner();
    let mut around = binding.ancestors().take_while(|&ancestor| ancestor != owner);
    binding.is(Role::Bind)
        && binding.is_local_declaration()
        && around.all(|ancestor| matches!(ancestor.role(), Role::Block | Role::Other))
}

/// Whether nothing changes a variable. The tokens are counted too, because the `x` of `with f() as x` and
/// `rescue => x` has no node in the syntax tree.
fn is_only_read(definition: Node, list: Option<Node>) -> bool {
    let name = definition.child(Slot::Name).unwrap_or(definition).text();
    let spellings = || definition.file.tokens(definition.owner().bytes()).filter(|&token| token == name);
    definition.mentions().all(|name| is_read(name, list))
        && spellings().count() <= definition.mentions().count() + 1
}

/// Whether this use of a variable leaves it unchanged. If the variable holds a `list`, that can be changed
/// through another name, and so can the lists within it.
fn is_read(name: Node, list: Option<Node>) -> bool {
    let is_flat = || {
        list.is_none_or(|list| list.children().all(|item| item.subtree().all(|part| !part.is(Role::List))))
    };
    let mut child = name;
    for parent in name.ancestors() {
        match parent.role() {
            Role::Binary if parent.operation().is_some_and(|(_, operator, _)| operator != "<<") => {}
            Role::Unary if negated(parent).is_some() => {}
            Role::Assert | Role::If | Role::Unless => return true,
            Role::Loop => return child.slot() == Slot::Value && is_flat(),
            Role::Bind => return list.is_none() && child.slot() != Slot::Name,
            Role::Member | Role::Call if child == name => {
                let asserts = &name.file.dialect.asserts;
                let chain = Chain::of(parent);
                let Some((_, [member, ..])) = chain.start() else { return false };
                let is_idle = Names("forEach each map").has(member.name) && list.is_some_and(is_bare);
                let looks = asserts.fluent.has(member.name) || asserts.builtins.has_path(&["_", member.name]);
                if is_idle || looks {
                    return parent.slot() != Slot::Name;
                } else if parent.is(Role::Call) || list.is_none() || !is_flat() {
                    return false;
                }
            }
            _ if is_subscript(parent) && child == name && is_flat() => {}
            Role::Arguments => {
                let mut callee = Chain::of(parent.parent().unwrap_or(parent));
                callee.unalias();
                let names = callee.names();
                return name.file.dialect.asserts.builtins.has_path(&names)
                    || names
                        .into_iter()
                        .flat_map(words)
                        .any(|word| Names("assert expect should eq").has(&word));
            }
            _ => return false,
        }
        child = parent;
    }
    false
}
