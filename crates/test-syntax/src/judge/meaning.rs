//! What a name can turn out to be.

use crate::names::Names;
use crate::syntax::{Node, Role, Slot};

/// What a name or chain stands for.
#[derive(Clone)]
pub enum Meaning<'a> {
    /// Functions, classes, objects or whole files of test code. Unless `is_exact`, it is only
    /// something that they make.
    Found { nodes: Vec<Node<'a>>, is_exact: bool },
    /// Part of the product.
    Product,
    /// Third-party or unresolved, with the name that it stems from if the product may declare that.
    Unknown(Option<Node<'a>>),
}

impl<'a> Meaning<'a> {
    /// Exactly `node`.
    pub fn of(node: Node<'a>) -> Self {
        Self::Found { nodes: vec![node], is_exact: true }
    }

    /// Test code beats product code, which beats the unknown.
    pub fn any(meanings: impl IntoIterator<Item = Self>) -> Self {
        meanings.into_iter().fold(Self::Unknown(None), |all, one| match (all, one) {
            (Self::Found { mut nodes, is_exact }, Self::Found { nodes: more, is_exact: too }) => {
                nodes.extend(more);
                Self::Found { nodes, is_exact: is_exact && too }
            }
            (found @ Self::Found { .. }, _) | (_, found @ Self::Found { .. }) => found,
            (Self::Product, _) | (_, Self::Product) => Self::Product,
            (Self::Unknown(first), Self::Unknown(second)) => Self::Unknown(first.or(second)),
        })
    }

    /// This, or if it is unknown what `next` finds.
    pub fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::Unknown(_)) { Self::any([self, next()]) } else { self }
    }

    fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        if let Self::Found { nodes, .. } = self { &nodes[..] } else { &[] }.iter().copied()
    }

    /// The functions among it. An abstract method says nothing about what is run.
    pub fn functions(&self) -> Vec<Node<'a>> {
        let is_abstract = |node: &Node| node.child(Slot::Body).is_none() && node.text().ends_with(';');
        self.nodes().filter(|node| node.is(Role::Function) && !is_abstract(node)).collect()
    }

    /// What runs when the classes among it are made, called or left.
    pub fn constructors(&self) -> impl Iterator<Item = Node<'a>> {
        let special = Names("constructor __construct __init__ __call__ __exit__ __aexit__");
        let members = self.nodes().filter(|node| node.is(Role::Class)).flat_map(Node::subtree);
        members.filter(move |member| member.is(Role::Function) && special.has(member.name()))
    }

    /// What calling it gives. An instance has its class's methods.
    pub fn result(self) -> Self {
        match self {
            Self::Found { nodes, is_exact } => {
                Self::Found { is_exact: is_exact && nodes.iter().all(|node| node.is(Role::Class)), nodes }
            }
            other => other,
        }
    }
}
