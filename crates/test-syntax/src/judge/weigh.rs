//! Decides whether a parsed assertion can fail, or whether it only checks constants, compares a value with
//! itself or is always true. Start at `Search::weigh`.

use super::assertion::{Assertion, NOUNS, TWO_OPERANDS};
use super::way::Way;
use super::{Reason, Search, is_empty};
use crate::names::Names;
use crate::syntax::{Node, Role};

const NEGATING: Names = Names("not refute wont ne false falsy falsey null nil none undefined empty zero");

impl<'a> Search<'a> {
    /// Whether the assertion at `node` can fail the test.
    pub(super) fn weigh(&mut self, assertion: &Assertion<'a>, node: Node<'a>, way: Way) -> bool {
        let Some(flaw) = self.flaw_of(assertion) else { return self.reach(node, way) };
        if way.is_conditional && assertion.defect.is_none() {
            // `assert(false)` in a branch is how some frameworks say "fail".
            if self.outcome(assertion) != Some(true) {
                return self.reach(node, way);
            }
            self.has_checkpoint = true;
        }
        self.note(flaw, node, way)
    }

    /// Why the assertion says nothing about the code. `None` if no flaw is found.
    pub(super) fn flaw_of(&self, assertion: &Assertion<'a>) -> Option<Reason> {
        let operands = &assertion.operands[..];
        if matches!(operands, [function] if is_empty(*function)) && assertion.has(Names("throw")) {
            return Some(Reason::Constant);
        }
        if assertion.defect.is_some() || operands.is_empty() || !assertion.is_plain() {
            return assertion.defect;
        }
        if operands.iter().all(|&operand| self.is_constant(operand)) {
            return Some(Reason::Constant);
        }
        let compared = match *operands {
            [a, b] if self.is_same(a, b) => Some((a, b)),
            _ => self.settled(operands[0]).operation().map(|(a, _, b)| (a, b)),
        };
        let is_with_itself = compared.is_some_and(|(a, b)| self.is_same(a, b));
        (self.outcome(assertion)?).then_some(if is_with_itself {
            Reason::SelfComparison
        } else {
            Reason::AlwaysTrue
        })
    }

    /// Whether the assertion passes. `None` unless the answer is known to be the same in every run.
    fn outcome(&self, assertion: &Assertion<'a>) -> Option<bool> {
        let is_negated = assertion.words.iter().filter(|word| NEGATING.has(word)).count() % 2 == 1;
        let has = |words| assertion.has(Names(words));
        let is_boolean = |node: Node| Names("true false True False").has(node.text());
        let is_alike = has("equal equals match") && !has("resolves");
        let holds = match assertion.operands[..] {
            [_, class] if has("instance") && class.text() == "object" => true,
            _ if assertion.has(NOUNS) && !is_alike => return None,
            [only] if has("defined undefined null nil none") && is_comparison(self.settled(only)) => true,
            [only] if !assertion.has(TWO_OPERANDS) && (!has("empty zero") || self.is_constant(only)) => {
                // `[x]` is truthy, but it is not `true`.
                let is_exact = has("true false")
                    && assertion.is_fluent
                    && !matches!(self.settled(only).role(), Role::Binary | Role::Unary | Role::Literal);
                self.truth(only).filter(|_| !is_exact)?
            }
            [a, b] => {
                let or_equal = has("equal gte lte least most");
                let operator = match (has("greater above least gt gte"), has("less below most lt lte")) {
                    (true, _) => {
                        if or_equal {
                            ">="
                        } else {
                            ">"
                        }
                    }
                    (_, true) => {
                        if or_equal {
                            "<="
                        } else {
                            "<"
                        }
                    }
                    _ if has("match") && self.is_same(a, b) => "==",
                    _ if has("contain contains include includes in length match") => return None,
                    _ if has("same is") && !has("equal") => "is",
                    _ => "==",
                };
                let with_boolean = |(a, b): (Node<'a>, Node<'a>)| {
                    let is_test =
                        matches!(self.settled(a).role(), Role::Binary | Role::Unary | Role::Literal);
                    (is_test && is_boolean(b)).then(|| Some(self.truth(a)? == self.truth(b)?))?
                };
                self.compare(a, operator, b)
                    .or_else(|| [(a, b), (b, a)].into_iter().find_map(with_boolean))?
            }
            _ => return None,
        };
        Some(holds != is_negated)
    }
}

/// Whether `node` is a comparison, whose result is a boolean and so never null or undefined.
fn is_comparison(node: Node) -> bool {
    node.operation().is_some_and(|(_, operator, _)| Names("== === != !== < <= > >=").has(operator))
}
