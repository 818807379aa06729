//! Defines [`Meaning`], the result of resolving a name: test code, product code or something unknown.
//! `resolve` produces these, and `helpers` searches the functions in them.

use crate::names::Names;
use crate::syntax::{Node, Role, Slot};

/// What a name or chain refers to.
#[derive(Clone)]
pub enum Meaning<'a> {
    /// Functions, classes, objects or whole files of test code. If `is_exact` is false, the name only refers
    /// to something that these nodes produce, such as a function's result.
    Found { nodes: Vec<Node<'a>>, is_exact: bool },
    /// Part of the product.
    Product,
    /// Third-party or unresolved code. The node is the name that it stems from, if the product may declare
    /// that name.
    Unknown(Option<Node<'a>>),
}

impl<'a> Meaning<'a> {
    /// The meaning of a name that refers to exactly `node`.
    pub fn of(node: Node<'a>) -> Self {
        Self::Found { nodes: vec![node], is_exact: true }
    }

    /// Merges several candidates. Test code takes priority over product code, and that over unknown code.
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

    /// Returns this meaning or, if it is unknown, what `next` finds.
    pub fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::Unknown(_)) { Self::any([self, next()]) } else { self }
    }

    fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        if let Self::Found { nodes, .. } = self { &nodes[..] } else { &[] }.iter().copied()
    }

    /// The functions that were found. Abstract methods are left out, since they do not show what is run.
    pub fn functions(&self) -> Vec<Node<'a>> {
        let is_abstract = |node: &Node| node.child(Slot::Body).is_none() && node.text().ends_with(';');
        self.nodes().filter(|node| node.is(Role::Function) && !is_abstract(node)).collect()
    }

    /// The methods that run when the classes found are constructed, called, or exited as context managers.
    pub fn constructors(&self) -> impl Iterator<Item = Node<'a>> {
        let special = Names("constructor __construct __init__ __call__ __exit__ __aexit__");
        let members = self.nodes().filter(|node| node.is(Role::Class)).flat_map(Node::subtree);
        members.filter(move |member| member.is(Role::Function) && special.has(member.name()))
    }

    /// The meaning of the value that a call to this returns. An instance has its class's methods.
    pub fn result(self) -> Self {
        match self {
            Self::Found { nodes, is_exact } => {
                Self::Found { is_exact: is_exact && nodes.iter().all(|node| node.is(Role::Class)), nodes }
            }
            other => other,
        }
    }
}
