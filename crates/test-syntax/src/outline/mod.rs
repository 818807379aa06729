//! Summarises a parsed file as plain data that outlives its syntax tree, so that two versions can be
//! compared.
//!
//! Start at [`Outline`], which says what each test checks. `rows` finds the rows of parameter tables, and
//! `source` builds the [`SourceOutline`] of a product file.

mod rows;
mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub use source::{Routine, SourceOutline};

use super::claim::{Claim, Code};
use super::discover::{self, Discovered, Marked, Marks, Site};
use super::syntax::{Chain, File, Link, Node, Role, Slot};
use super::{Context, Test, judge};

/// The tests of one file.
#[derive(Debug, Default)]
pub struct Outline {
    /// The tests, in source order.
    pub tests: Vec<TestOutline>,
    /// The assertions of a file that declares no test, and is run as a script.
    pub script: Vec<Claim>,
    /// The table rows of a file that declares no test. It may hold cases for tests in other files.
    pub rows: Vec<Code>,
    /// The file's tokens outside its tests.
    pub rest: Vec<String>,
    /// The module that each imported name comes from, as it is written.
    pub imports: BTreeMap<String, String>,
}

/// What one test checks.
#[derive(Debug)]
pub struct TestOutline {
    /// The test's name, position and state.
    pub test: Test,
    /// The test's body and tables, without its name.
    pub code: Code,
    /// The test's assertions. `None` if some of its code could not be followed.
    pub claims: Option<Vec<Claim>>,
    /// The rows of the tables that parameterise the test, or that it loops over.
    pub rows: Vec<Code>,
    /// What may skip the test or excuse its failure, under any condition.
    pub marks: Vec<String>,
    /// The test's other marks, which a runner can filter by.
    pub labels: Vec<String>,
    /// The functions that the test calls, and that are stubbed while it runs.
    pub stubs: Vec<String>,
    /// The names in the test's header, and those that it calls as statements. Any of them might skip the
    /// test.
    pub preamble: BTreeSet<String>,
    /// Each call argument in the body, as the name of the function called and a range in the tokens of
    /// `code`.
    pub arguments: Vec<(String, Range<usize>)>,
}

impl Outline {
    /// Outlines the tests of `file`, using `context` to follow helpers in other files.
    pub(super) fn of(file: &File, context: &dyn Context) -> Self {
        let Discovered { declared, sites } = discover::discover(file);
        let (root, mut rest, mut start) = (file.root(), Vec::new(), 0);
        for gap in
            declared.tests.iter().map(|test| test.bytes.clone()).chain(std::iter::once(root.bytes().end..0))
        {
            rest.extend(file.tokens(start..gap.start).map(String::from));
            start = gap.end;
        }
        let script =
            sites.is_empty().then(|| judge::claims(root, root, context)).flatten().unwrap_or_default();
        let rows = if sites.is_empty() { rows::of_file(root) } else { Vec::new() };
        let mut marks = Marks::new(context);
        let tests = declared
            .tests
            .into_iter()
            .zip(sites)
            .map(|(test, site)| TestOutline::of(test, &site, &mut marks, context));
        let imports = file.imports().iter().map(|import| (import.local.clone(), import.module.clone()));
        Self { tests: tests.collect(), script, rows, rest, imports: imports.collect() }
    }
}

impl TestOutline {
    fn of<'a>(test: Test, site: &Site<'a>, marks: &mut Marks<'a>, context: &'a dyn Context) -> Self {
        let body =
            site.body.map(|body| body.child(Slot::Body).filter(|_| body.is(Role::Function)).unwrap_or(body));
        let (rows, cuts) = rows::of(site);
        let Marked { marks, labels, stubs } = marks.of(site.declaration);
        let mut code = Code::of_all(&body.into_iter().chain(site.tables.iter().copied()).collect::<Vec<_>>());
        code.values.extend(rows.iter().flat_map(|row| row.values.iter().cloned()));
        Self {
            test,
            code,
            claims: site.body.map_or(Some(Vec::new()), |body| judge::claims(site.declaration, body, context)),
            rows,
            marks: [marks, cuts].concat(),
            labels,
            stubs,
            preamble: preamble(site.declaration, body),
            arguments: body.map(arguments).unwrap_or_default(),
        }
    }
}

fn preamble(declaration: Node, body: Option<Node>) -> BTreeSet<String> {
    let parts = declaration.attributes().chain([declaration]).flat_map(Node::subtree);
    let heading = parts.filter(|&part| part.is(Role::Name) && body.is_none_or(|body| !body.holds(part)));
    let calls = body
        .into_iter()
        .flat_map(|body| body.all(Role::Call))
        .filter_map(|call| call.subtree().find(|it| it.is(Role::Name)));
    let own_name = declaration.child(Slot::Name);
    heading.filter(|&name| Some(name) != own_name).chain(calls).map(|name| name.text().into()).collect()
}

fn arguments(body: Node) -> Vec<(String, Range<usize>)> {
    let place = |end| body.file.tokens(body.bytes().start..end).count();
    let calls =
        body.subtree().filter(|node| node.is(Role::Call)).filter_map(|call| Chain::of(call).links.pop());
    let of_call = |call: Link<'_>| {
        let places = call.arguments().map(|given| place(given.bytes().start)..place(given.bytes().end));
        places.map(|place| (call.name.to_owned(), place)).collect::<Vec<_>>()
    };
    calls.flat_map(of_call).collect()
}
