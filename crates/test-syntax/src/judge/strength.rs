//! Rates how much an assertion pins down, so that two versions of it can be compared. Start at
//! `Search::rate`, which takes a parsed assertion and returns a [`Rating`].

use std::collections::BTreeSet;

use super::Search;
use super::assertion::Assertion;
use crate::Strength::{self, Exact, Partial, Presence, Truth};
use crate::names::{Names, words};
use crate::syntax::{Chain, Node, Role};

const THROWING: Names = Names("throw throws raises raise rejects warns panics");
const LOWER_BOUND: Names = Names("greater above least gt gte");
const UPPER_BOUND: Names = Names("less below most lt lte");
const PARTIAL: Names = Names(
    "close almost delta within contain* include* in match* regex* like length len starts* ends* subset some any",
);
const NOTHING: Names = Names("null nil none undefined");
/// Values that match many others: `expect.any(Number)`, `mock.ANY`, `pytest.approx(1)`.
const WILDCARDS: Names = Names("any anything ANY *Containing stringMatching approx closeTo");

/// How strict one assertion is, and what it checks.
#[derive(Default)]
pub struct Rating<'a> {
    /// The value under test, if it is known.
    pub subject: Option<Node<'a>>,
    /// How much of the value is checked. `None` for an unknown matcher.
    pub strength: Option<Strength>,
    /// A number that grows as a bound or tolerance accepts more values. `None` if there is no such measure.
    pub slack: Option<f64>,
    /// The operands, if the assertion compares whole values. Otherwise empty.
    pub compared: Vec<Node<'a>>,
}

impl<'a> Search<'a> {
    /// Rates `assertion`, which was parsed from `chain`, by the words of its matcher and by its operands.
    pub(super) fn rate(&self, assertion: &Assertion<'a>, chain: &Chain<'a>) -> Rating<'a> {
        let has = |names| assertion.has(Names(names));
        let is_negated = has("not ne refute wont");
        let operands = &assertion.operands[..];
        let subject = self.subject_among(operands);
        let is_plain_truth =
            assertion.words.iter().all(|word| Names("assert ok true truthy to be").has(word));
        let (strength, slack) = match operands {
            _ if assertion.has(THROWING) && is_negated => (Presence, None),
            _ if assertion.has(THROWING) => return Rating { subject, ..Self::rate_call(chain) },
            [only] if is_plain_truth => return self.rate_condition(*only, false),
            _ if has("snapshot") => (Exact, None),
            _ if has("defined exist exists instance type") && !is_negated => (Presence, None),
            _ if has("zero empty") && is_negated => (Presence, None),
            _ if has("property") && !is_negated => (if operands.len() > 2 { Exact } else { Presence }, None),
            _ if assertion.has(LOWER_BOUND) => (Partial, operands.last().and_then(|&it| Some(-number(it)?))),
            _ if assertion.has(UPPER_BOUND) => (Partial, operands.last().and_then(|&it| number(it))),
            _ if assertion.has(PARTIAL) => (Partial, tolerance(chain)),
            _ if has("truthy falsy true false ok") || has("called") && !has("with times once") => {
                (Truth, None)
            }
            _ if !has("equal* eq eql same be is with ne") && !assertion.has(NOTHING) => {
                return Rating { subject, ..Rating::default() };
            }
            _ if is_negated && operands.iter().any(|it| it.text() == "0") => (Truth, None),
            _ if is_negated => (Presence, None),
            _ => {
                let rating = self.rate_equality(operands);
                // `toEqual` is the looser of the two: it ignores classes, and keys that are undefined.
                let laxness = [("toStrictEqual", 0.0), ("toEqual", 1.0)]
                    .into_iter()
                    .find(|it| it.0 == chain.last_name());
                return Rating { slack: rating.slack.or(laxness.map(|it| it.1)), ..rating };
            }
        };
        Rating { subject, strength: Some(strength), slack, ..Rating::default() }
    }

    /// Rates a condition that must be true or, if `fails` is set, a condition that fails the test when true.
    pub(super) fn rate_condition(&self, condition: Node<'a>, fails: bool) -> Rating<'a> {
        let Some((left, operator, right)) = condition.operation() else {
            let inner = condition.first().filter(|_| condition.is(Role::Unary)).unwrap_or(condition);
            let called: Vec<_> = words(Chain::of(inner).last_name()).collect();
            let has = |names: Names| inner.is(Role::Call) && called.iter().any(|word| names.has(word));
            let strength = match () {
                () if has(Names("isinstance callable hasattr array integer finite")) => Some(Presence),
                () if has(PARTIAL) || has(Names("test")) => Some(Partial),
                () if has(Names("equal*")) => Some(Exact),
                () => (!fails).then_some(Truth),
            };
            return Rating { subject: Some(inner), strength, ..Rating::default() };
        };
        let subject = self.subject_among(&[left, right]);
        let (strength, slack) = match (operator, fails) {
            ("==" | "===" | "is", false) | ("!=" | "!==", true) => return self.rate_equality(&[left, right]),
            ("!=" | "!==" | "is not" | "instanceof", false) | ("==" | "===", true) => (Some(Presence), None),
            (">" | ">=", false) | ("<" | "<=", true) => (Some(Partial), number(right).map(|bound| -bound)),
            ("<" | "<=", false) | (">" | ">=", true) => (Some(Partial), number(right)),
            ("in" | "not in" | "or" | "||", false) | ("&&", true) => (Some(Partial), None),
            _ => (None, None),
        };
        Rating { subject, strength, slack, ..Rating::default() }
    }

    /// Rates a call such as `pytest.raises(E, match="…")`, which gets stricter with each argument.
    pub(super) fn rate_call(chain: &Chain<'a>) -> Rating<'a> {
        let Some(last) = chain.links.last().filter(|last| words(last.name).any(|word| THROWING.has(&word)))
        else {
            return Rating::default();
        };
        let is_telling = |given: &Node| {
            !given.is(Role::Function) && !Names("Error Exception BaseException").has(given.text())
        };
        // A list of errors to choose from says less than one does.
        let worth =
            |given: Node| if given.text().starts_with('(') && given.is(Role::List) { 0.5 } else { 1.0 };
        let details: f64 = last.arguments().filter(is_telling).map(worth).sum();
        Rating {
            subject: Some(last.node),
            strength: Some(Partial),
            slack: Some(-details),
            ..Rating::default()
        }
    }

    fn rate_equality(&self, operands: &[Node<'a>]) -> Rating<'a> {
        let subject = self.subject_among(operands);
        if let [condition, expected] = *operands
            && condition.is(Role::Binary)
            && Names("true True false False").has(expected.text())
        {
            return self.rate_condition(condition, Names("false False").has(expected.text()));
        }
        let mut parts = operands.iter().flat_map(|operand| operand.subtree());
        let starts = |starts: &[&str]| {
            operands.iter().any(|it| starts.iter().any(|start| it.text().starts_with(start)))
        };
        let (strength, slack) = match parts.find(|part| part.is(Role::Name) && WILDCARDS.has(part.text())) {
            Some(wildcard) => {
                (Partial, wildcard.enclosing(Role::Call).and_then(|it| tolerance(&Chain::of(it))))
            }
            None if matches!(*operands, [a, b] if origin(a).text() == origin(b).text()) => (Presence, None),
            None if starts(&["typeof ", "type("]) => (Presence, None),
            None if starts(&["len("]) || operands.iter().any(|it| it.text().ends_with(".length")) => {
                (Partial, None)
            }
            None if operands.iter().any(|it| Names("true false True False").has(it.text())) => (Truth, None),
            None => (Exact, None),
        };
        Rating { subject, strength: Some(strength), slack, compared: operands.to_vec() }
    }

    fn subject_among(&self, operands: &[Node<'a>]) -> Option<Node<'a>> {
        operands.iter().copied().find(|&operand| !self.is_constant(operand))
    }
}

/// The places that `operands` compare, each named by its key or by its operand's position, such as `#1`. The
/// second set has the places that hold a wildcard.
pub fn places(operands: &[Node]) -> (BTreeSet<String>, BTreeSet<String>) {
    let (mut places, mut wildcards) = (BTreeSet::new(), BTreeSet::new());
    for (position, &operand) in operands.iter().enumerate() {
        let place_of = |part: Node| {
            let mut around = [part].into_iter().chain(part.ancestors()).take_while(|&it| operand.holds(it));
            around
                .find(|it| it.is(Role::Pair))
                .map_or_else(|| format!("#{position}"), |pair| pair.name().into())
        };
        for part in operand.subtree() {
            match part.role() {
                Role::Name if WILDCARDS.has(part.text()) => drop(wildcards.insert(place_of(part))),
                Role::Name if part.kind().starts_with("shorthand") => drop(places.insert(part.text().into())),
                role if role == Role::Pair || part == operand => drop(places.insert(place_of(part))),
                _ => {}
            }
        }
    }
    (places, wildcards)
}

/// The regular expression in an assertion: a literal, or a Python string that is raw or passed as `match`.
pub fn pattern(assertion: Node<'_>) -> Option<&str> {
    let is_given_as_pattern = |text: Node| {
        text.text().starts_with('r')
            || text.parent().is_some_and(|pair| {
                pair.is(Role::Pair) && pair.name() == "match" && pair.value() == Some(text)
            })
    };
    assertion.subtree().find_map(|part| match part.role() {
        Role::Text if is_given_as_pattern(part) => Some(part.unquoted()),
        _ if part.kind() == "regex" => part.text().rsplit_once('/')?.0.strip_prefix('/'),
        _ => None,
    })
}

fn number(node: Node) -> Option<f64> {
    node.text().replace('_', "").parse().ok()
}

/// The slack of `approx(1, abs=0.1)`, `assertAlmostEqual(a, b, places=2)` and `toBeCloseTo(1, 2)`.
fn tolerance(chain: &Chain) -> Option<f64> {
    let last = chain.links.last()?;
    let given: Vec<_> = last.arguments().collect();
    let of_digits = |digits: f64| 10_f64.powf(-digits);
    let named = given.iter().filter(|it| it.is(Role::Pair)).find_map(|option| match option.name() {
        "abs" | "rel" | "delta" | "atol" | "rtol" => number(option.value()?),
        "places" => number(option.value()?).map(of_digits),
        _ => None,
    });
    named.or_else(|| match (last.name, &given[..]) {
        ("toBeCloseTo", [_]) => Some(of_digits(2.0)),
        ("approx", [_]) => Some(of_digits(6.0)),
        ("assertAlmostEqual", [_, _]) => Some(of_digits(7.0)),
        ("toBeCloseTo", [_, digits]) | ("assertAlmostEqual", [_, _, digits]) => {
            number(*digits).map(of_digits)
        }
        ("closeTo" | "InDelta", [_, .., delta]) => number(*delta),
        _ => None,
    })
}

/// The expression that was assigned to `value`, if that is a variable with one assignment. Otherwise `value`.
pub fn origin(value: Node) -> Node {
    match value.is(Role::Name).then(|| value.meanings()).as_deref() {
        Some([only]) if only.is(Role::Bind) => only.value().unwrap_or(value),
        _ => value,
    }
}
