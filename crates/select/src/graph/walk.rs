//! A breadth-first search from changed files to everything that depends on them. Start at [`Walk::new`].

use std::collections::VecDeque;

use super::{Graph, Link, NodeId, Strength};

/// Which links a walk takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follow {
    /// Only dependencies that were seen.
    Certain,
    /// Both the dependencies that were seen and doubts.
    All,
}

/// The shortest path from any start node to each node that depends on a start node.
#[derive(Debug)]
pub struct Walk {
    steps: Vec<Option<Step>>,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    depth: u32,
    /// The link that reached this node, or `None` for a start node.
    link: Option<Link>,
}

impl Walk {
    /// Walks from `starts` with no depth limit, since a caller with a limit needs to know what it cuts off.
    pub fn new(graph: &Graph, starts: &[NodeId], follow: Follow) -> Self {
        let mut steps = vec![None; graph.nodes().len()];
        let mut queue: VecDeque<_> = starts.iter().map(|&start| (start, 0)).collect();
        for &start in starts {
            steps[start as usize] = Some(Step { depth: 0, link: None });
        }
        while let Some((node, depth)) = queue.pop_front() {
            let is_start = steps[node as usize].is_some_and(|step: Step| step.link.is_none());
            let weakest = match follow {
                Follow::Certain => Strength::Certain,
                Follow::All if is_start => Strength::ContentOnly,
                Follow::All => Strength::Doubt,
            };
            for link in graph.users(node) {
                let step = &mut steps[link.from as usize];
                if step.is_some() || graph.relation(link).strength > weakest {
                    continue;
                }
                // A group adds no depth, so it goes to the front to keep the queue in order of depth.
                let is_hop = graph.kind(link.from).is_file();
                let depth = depth + u32::from(is_hop);
                *step = Some(Step { depth, link: Some(link) });
                if is_hop {
                    queue.push_back((link.from, depth));
                } else {
                    queue.push_front((link.from, depth));
                }
            }
        }
        Self { steps }
    }

    /// The number of hops between files from the nearest start, or `None` if the walk did not reach `node`.
    pub fn depth(&self, node: NodeId) -> Option<u32> {
        self.steps[node as usize].map(|step| step.depth)
    }

    /// Every node reached, with its depth, in the order of their names.
    pub fn reached(&self) -> impl Iterator<Item = (NodeId, u32)> {
        (0..).zip(&self.steps).filter_map(|(node, step)| Some((node, step.as_ref()?.depth)))
    }

    /// The links from a start to `node`, in that order.
    pub fn chain(&self, node: NodeId) -> Vec<Link> {
        let link_into = |node: NodeId| self.steps[node as usize]?.link;
        let mut chain: Vec<_> = std::iter::successors(link_into(node), |link| link_into(link.to)).collect();
        chain.reverse();
        chain
    }
}
