//! The functions of a script as V8 was given it, and which of them V8's ranges stand for.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast_visit::Visit;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};

use super::positions::{Nesting, Units};

/// The functions of a script. Each is known by its index.
pub struct Generated {
    /// Their bodies, in the order in which they start.
    bodies: Vec<Range<u32>>,
    nesting: Nesting,
    units: Units,
    /// Whether the script starts with the head of its first function.
    starts_with_function: bool,
}

#[derive(Default)]
struct Functions {
    bodies: Vec<Range<u32>>,
    is_at_start: bool,
}

impl<'a> Visit<'a> for Functions {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let body: Option<Span> = match kind {
            AstKind::Function(function) => function.body.as_ref().map(|body| body.span),
            AstKind::ArrowFunctionExpression(arrow) => Some(arrow.body.span()),
            _ => None,
        };
        if let Some(body) = body {
            self.bodies.push(body.start..body.end);
            self.is_at_start |= kind.span().start == 0;
        }
    }
}

impl Generated {
    /// `None` if `code` is not valid JavaScript.
    pub fn parse(code: &str) -> Option<Self> {
        let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
        let Functions { mut bodies, is_at_start } =
            [SourceType::cjs(), SourceType::mjs()].into_iter().find_map(|goal| {
                let allocator = Allocator::new();
                let parsed = Parser::new(&allocator, code, goal).with_options(options).parse();
                let mut functions = Functions::default();
                functions.visit_program(&parsed.program);
                parsed.diagnostics.is_empty().then_some(functions)
            })?;
        bodies.sort_by_key(|body| body.start);
        let (nesting, units) = (Nesting::new(&bodies), Units::new(code));
        Some(Self { bodies, nesting, units, starts_with_function: is_at_start })
    }

    /// The innermost function whose body holds the byte `at`.
    pub fn around(&self, at: u32) -> Option<usize> {
        self.nesting.innermost(at)
    }

    /// For each function, whether it is among V8's `ranges`. `None` if one of those is no function of this text.
    pub fn ran(&self, ranges: &[(u32, u32)]) -> Option<Vec<bool>> {
        let mut ran = vec![false; self.bodies.len()];
        for &(start, end) in ranges {
            let (start, end) = (self.units.to_bytes(start), self.units.to_bytes(end));
            // V8's range includes the head, and functions among the parameters come ahead of the body.
            let first = self.bodies.partition_point(|body| body.start <= start);
            let mut within = (first..self.bodies.len()).take_while(|&index| self.bodies[index].start < end);
            let function = match within.find(|&index| self.bodies[index].end == end) {
                // The script as a whole has a range too.
                found if start == 0 => found.filter(|_| self.starts_with_function),
                _ if start == end => self.around(start),
                found => Some(found?),
            };
            if let Some(function) = function {
                ran[function] = true;
            }
        }
        Some(ran)
    }
}
