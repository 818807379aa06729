//! Reads a `conftest.py` for code that leaves tests out or changes their results. Its text goes in, and a
//! [`Filter`] comes out for each such statement. Start at [`filters`].

use std::sync::LazyLock;

use regex::Regex;
use ruff_python_ast::{BoolOp, Expr, Stmt};
use ruff_text_size::Ranged;

use super::filter::Filter;

/// Fragments of code, without spaces, that show that a hook drops a test or changes its result.
const HOOK_MARKS: &str = "pytest_ignore_collect pytest_pyfunc_call pytest_runtest_protocol pytest_runtestloop .wasxfail= option.keyword= option.markexpr= items[:] items.remove items.pop items.clear items[ \
    pytest_deselected mark.skip mark.xfail pytest.skip( pytest.xfail( importorskip( .outcome= force_result exitstatus=";

/// The filters in the text of a `conftest.py`.
pub fn filters(text: &str) -> Vec<Filter> {
    static STRING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""([^"\n]+)"|'([^'\n]+)'"#).expect("a valid pattern"));

    let Ok(module) = ruff_python_parser::parse_module(text) else { return Vec::new() };
    let mut filters = Vec::new();
    for statement in module.suite() {
        let code = code_of(text, statement);
        let function = statement.as_function_def_stmt().map(|function| function.name.as_str());
        let runs_for_all =
            function.is_none_or(|name| name.starts_with("pytest_") || code.contains("autouse=True"));
        if function.is_none() && code.contains("collect_ignore") {
            let named = STRING.captures_iter(&code).map(|found| found.extract::<1>().1[0].to_owned());
            let left_out = |path: String| Filter {
                path: Some(path.clone()),
                ..Filter::any(format!("collect_ignore {path}"))
            };
            filters.extend(named.map(left_out));
        } else if runs_for_all && has_hook_mark(&code) {
            let shown = function.unwrap_or("a skip at its top").into();
            filters.push(Filter {
                whole: code.replace(['\'', '"', ',', '(', ')'], ""),
                // Another hook could add the marker to a test, so the whole file counts.
                markers: markers_in(text, module.suite()).unwrap_or_default(),
                ..Filter::any(shown)
            });
        }
    }
    filters
}

/// The text of a statement without its comment lines and whitespace.
fn code_of(text: &str, statement: &impl Ranged) -> String {
    let lines = text[statement.range()].lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.flat_map(str::split_whitespace).collect()
}

fn has_hook_mark(code: &str) -> bool {
    let code = code.replace("==", " ");
    HOOK_MARKS.split_ascii_whitespace().any(|mark| code.contains(mark))
}

/// The markers that a test must have for `statements` to skip it. `None` if they may skip or mark any test.
fn markers_in(text: &str, statements: &[Stmt]) -> Option<Vec<String>> {
    let of_statement = |statement: &Stmt| {
        let code = code_of(text, statement);
        match statement {
            _ if !has_hook_mark(&code) && !code.contains("add_marker") => Some(Vec::new()),
            Stmt::FunctionDef(function) if !has_hook_mark(&function.name) => markers_in(text, &function.body),
            Stmt::For(each) if each.orelse.is_empty() => markers_in(text, &each.body),
            Stmt::If(branch) if branch.elif_else_clauses.is_empty() => required_marker(text, &branch.test)
                .map(|marker| vec![marker])
                .or_else(|| markers_in(text, &branch.body)),
            // A mark does nothing until it is added to a test.
            Stmt::Assign(assignment) if code_of(text, &*assignment.value).starts_with("pytest.mark.") => {
                Some(Vec::new())
            }
            _ => None,
        }
    };
    Some(statements.iter().map(of_statement).collect::<Option<Vec<_>>>()?.concat())
}

/// The marker that a condition requires: `slow` for `"slow" in item.keywords`.
fn required_marker(text: &str, condition: &Expr) -> Option<String> {
    static HAS_MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"^(?:["'](\w+)["']in\w+\.keywords|\w+\.get_closest_marker\(["'](\w+)["']\)(?:isnotNone)?)$"#,
        )
        .expect("a valid pattern")
    });
    match condition {
        Expr::BoolOp(all) if all.op == BoolOp::And => {
            all.values.iter().find_map(|it| required_marker(text, it))
        }
        _ => HAS_MARKER.captures(&code_of(text, condition)).map(|found| found.extract::<1>().1[0].into()),
    }
}
