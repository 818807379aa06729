//! Flattens an expression such as `a.b(c).d` into a [`Chain`] of steps, however its grammar nests it. A
//! [`Link`] here is one such step, and has nothing to do with links between files.

use super::{Node, Role, Slot};

/// A sequence of member accesses and calls.
#[derive(Clone)]
pub struct Chain<'a> {
    /// The expression that the chain starts from, such as `[1]` in `[1].map(f)`. `None` if that is a name.
    pub head: Option<Node<'a>>,
    /// The steps, from left to right.
    pub links: Vec<Link<'a>>,
}

/// One step of a [`Chain`].
#[derive(Clone, Copy)]
pub struct Link<'a> {
    /// The step's name. Empty where a result is called, as in `a(1)(2)`, or indexed.
    pub name: &'a str,
    /// The name's node or, for a step without a name, the call or index.
    pub node: Node<'a>,
    /// The call node, if this step is called.
    pub call: Option<Node<'a>>,
}

impl<'a> Link<'a> {
    /// The arguments of this step's call, followed by its trailing block if it has one.
    pub fn arguments(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let parts = self.call.into_iter().flat_map(Node::children).skip(1).filter(|part| is_passed(*part));
        parts.flat_map(|part| {
            let is_list = part.is(Role::Arguments);
            part.children().filter(move |_| is_list).chain((!is_list).then_some(part))
        })
    }
}

fn is_passed(part: Node) -> bool {
    matches!(part.role(), Role::Arguments | Role::Function) || part.slot() == Slot::Arguments
}

impl<'a> Chain<'a> {
    /// Flattens a name, member, call or attribute. Anything else is a head with no links.
    pub fn of(node: Node<'a>) -> Self {
        let mut chain = Self { head: None, links: Vec::new() };
        chain.add(node);
        chain
    }

    fn add(&mut self, node: Node<'a>) {
        match node.role() {
            Role::Name => self.links.push(Link { name: node.text(), node, call: None }),
            Role::Type => {}
            Role::Member => node.children().for_each(|part| self.add(part)),
            Role::Call | Role::Attribute => {
                let mut is_called = node.is(Role::Call);
                for (index, part) in node.children().enumerate() {
                    if index > 0 && is_passed(part) {
                        is_called = true;
                    } else {
                        self.add(part);
                    }
                }
                match self.links.last_mut() {
                    _ if !is_called => {}
                    Some(last) if last.call.is_none() => last.call = Some(node),
                    _ => self.links.push(Link { name: "", node, call: Some(node) }),
                }
            }
            // `t['throws']` is `t.throws`.
            _ if node.kind() == "subscript_expression"
                && let (Some(object), Some(key)) = (node.first(), node.children().nth(1))
                && key.is(Role::Text)
                && key.first().is_none() =>
            {
                self.add(object);
                self.links.push(Link { name: key.unquoted(), node: key, call: None });
            }
            _ if self.head.is_none() && self.links.is_empty() => self.head = Some(node),
            _ => self.links.push(Link { name: "", node, call: None }),
        }
    }

    /// The name of each link.
    pub fn names(&self) -> Vec<&'a str> {
        self.links.iter().map(|link| link.name).collect()
    }

    /// The last name in the chain, or an empty string if there is none.
    pub fn last_name(&self) -> &'a str {
        self.links.iter().rev().map(|link| link.name).find(|name| !name.is_empty()).unwrap_or_default()
    }

    /// The chain's first value, and the links after it. `None` if the chain starts with a call to a name.
    pub fn start(&self) -> Option<(Node<'a>, &[Link<'a>])> {
        match (self.head, &self.links[..]) {
            (Some(head), links) => Some((head, links)),
            (None, [first, rest @ ..]) if first.call.is_none() => Some((first.node, rest)),
            _ => None,
        }
    }

    /// The chain's first value and all of its arguments, leaving out functions.
    pub fn inputs(self) -> impl Iterator<Item = Node<'a>> {
        let start = self.head.or(self.links.first().map(|link| link.node));
        let arguments = self.links.into_iter().flat_map(Link::arguments);
        start.into_iter().chain(arguments).filter(|input| !input.is(Role::Function))
    }

    /// Every argument of every link.
    pub fn arguments(&self) -> impl Iterator<Item = Node<'a>> {
        self.links.iter().flat_map(|link| link.arguments())
    }
}
