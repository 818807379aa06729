//! Finds the rows of the tables that parameterise a test, such as those of `test.each`, `parametrize` or a
//! loop. Each row comes out as a [`Code`], so that a removed case can be noticed.

use crate::claim::Code;
use crate::discover::Site;
use crate::names::Names;
use crate::syntax::{Chain, Node, Role, Slot};

/// Attributes that each give one row.
const ROW_ATTRIBUTES: Names = Names("case test_case TestCase InlineData DataRow TestWith example");
const TABLE_ATTRIBUTES: Names = Names("parametrize parameterized expand data *Source");

/// Methods that pass on only some rows of a table.
const CUTTING: Names = Names("slice filter take skip take_while skip_while step_by islice");

/// The rows of the tables at the top of a file.
pub fn of_file(root: Node) -> Vec<Code> {
    let lists = root.subtree().filter(|node| {
        node.is(Role::List)
            && node.ancestors().all(|above| !matches!(above.role(), Role::List | Role::Function | Role::Call))
            && node.all(Role::List).next().is_some()
    });
    lists.flat_map(split).collect()
}

/// The rows that parameterise a test, and the names of whatever drops rows before they reach it, like
/// `slice`.
pub fn of(site: &Site) -> (Vec<Code>, Vec<String>) {
    let mut rows = Vec::new();
    let (mut tables, mut lists, mut cuts) = (Vec::new(), Vec::new(), Vec::new());
    for &table in &site.tables {
        let chain = Chain::of(table);
        match chain.last_name() {
            _ if !table.is(Role::Attribute) => tables.push(table),
            name if ROW_ATTRIBUTES.has(name) => rows.push(Code::of(table)),
            // The first argument of `parametrize` names the columns.
            name if TABLE_ATTRIBUTES.has(name) => tables.extend(
                chain.arguments().skip(usize::from(name == "parametrize")).filter(|it| it.name() != "ids"),
            ),
            _ => {}
        }
    }
    let is_empty = |table: &Node| table.is(Role::List) && table.first().is_none();
    if !tables.is_empty() && tables.iter().all(is_empty) {
        cuts.push("a table with no rows".into());
    }
    for node in site.body.into_iter().flat_map(Node::subtree) {
        if node.is(Role::Loop) {
            tables.extend(node.children().filter(|part| !matches!(part.slot(), Slot::Body | Slot::Name)));
        } else if node.is(Role::Call) {
            let chain = Chain::of(node);
            let loops = Names("forEach each each_*").has(chain.last_name());
            tables.extend(chain.inputs().filter(|_| loops));
        }
    }
    for table in tables {
        let known = lists.len();
        find_lists(table, true, &mut lists);
        let is_imported = Chain::of(table)
            .links
            .first()
            .is_some_and(|it| it.call.is_none() && table.file.import(it.name).is_some());
        if lists.len() > known || is_imported {
            // In `rows.slice(1).forEach(…)`, the table is only the start of the chain.
            let whole =
                table.ancestors().take_while(|it| matches!(it.role(), Role::Member | Role::Call)).last();
            cuts.extend(cut_in(whole.unwrap_or(table)));
        }
    }
    rows.extend(lists.into_iter().flat_map(split));
    // A row that is skipped or expected to fail, as by `pytest.param(marks=…)`, checks nothing.
    rows.retain(|row| {
        !(row.keys.contains("marks") && row.tokens.iter().any(|it| Names("skip* xfail").has(it)))
    });
    (rows, cuts)
}

fn cut_in(table: Node) -> Option<String> {
    let is_outside_rows = |part: &Node| {
        let mut above = part.ancestors().take_while(|&above| table.holds(above));
        above.all(|above| !matches!(above.role(), Role::List | Role::Function))
    };
    table.subtree().filter(is_outside_rows).find_map(|part| match part.role() {
        Role::Name if CUTTING.has(part.text()) => Some(part.text().into()),
        _ => part.kind().starts_with("slice").then(|| "a slice".into()),
    })
}

/// Adds to `lists` the outermost lists in `node` and, if `follows_names` is set, those that its names refer
/// to.
fn find_lists<'a>(node: Node<'a>, follows_names: bool, lists: &mut Vec<Node<'a>>) {
    match node.role() {
        Role::List if !lists.contains(&node) => lists.push(node),
        // Jest takes a table as a tagged template.
        Role::Text if node.text().starts_with('`') && node.text().contains('|') => lists.push(node),
        Role::Name if follows_names => {
            let values = node.meanings().into_iter().filter(|own| own.is(Role::Bind)).filter_map(Node::value);
            values.filter(|value| value.is(Role::List)).for_each(|value| find_lists(value, false, lists));
        }
        Role::List | Role::Function | Role::Text => {}
        _ => node.children().for_each(|child| find_lists(child, follows_names, lists)),
    }
}

fn split(list: Node) -> Vec<Code> {
    if list.is(Role::Text) {
        let row = |line: &str| {
            let tokens: Vec<_> = line.split_whitespace().map(String::from).collect();
            Code {
                text: tokens.join(" "),
                values: tokens.iter().cloned().collect(),
                tokens,
                ..Code::default()
            }
        };
        return list.unquoted().lines().filter(|line| line.contains('|')).map(row).collect();
    }
    // Go's rows have no node of their own, so the braces between two cells tell where a row ends.
    let (mut rows, mut depth, mut end) = (Vec::<Vec<Node>>::new(), 0_usize, list.bytes().start);
    for cell in list.children() {
        let mut starts_row = depth <= 1;
        for token in list.file.tokens(end..cell.bytes().start) {
            depth = (depth + usize::from(token == "{")).saturating_sub(usize::from(token == "}"));
            starts_row |= depth <= 1;
        }
        end = cell.bytes().end;
        match rows.last_mut() {
            _ if cell.slot() == Slot::Type => {}
            Some(row) if !starts_row => row.push(cell),
            _ => rows.push(vec![cell]),
        }
    }
    rows.iter().map(|cells| Code::of_all(cells)).collect()
}
