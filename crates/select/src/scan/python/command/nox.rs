//! Reads the `session.run(...)` calls in the test sessions of a noxfile as shell lines, without running it.

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{Expr, ExprCall, Stmt};

use super::{HasFolder, Recipe, UNKNOWN, joined};
use crate::scan::guarded;
use crate::scan::python::config::Config;

const SESSIONS: [&str; 5] = ["tests", "test", "pytest", "unit", "unit_tests"];

/// Returns a recipe for each session that has one of the usual names for tests.
pub fn recipes(config: &Config, _has_folder: HasFolder) -> Vec<Recipe> {
    let read = || {
        let module = ruff_python_parser::parse_module(&config.text).ok()?;
        let functions = || module.suite().iter().filter_map(Stmt::as_function_def_stmt);
        let sessions = SESSIONS.iter().filter_map(|name| functions().find(|it| it.name.as_str() == *name));
        let recipes = sessions.map(|session| {
            let mut runs = Runs::default();
            runs.visit_body(&session.body);
            Recipe { lines: runs.0, ..Recipe::default() }
        });
        Some(recipes.collect())
    };
    guarded(&config.text, read).unwrap_or_default()
}

#[derive(Default)]
struct Runs(Vec<String>);

impl Visitor<'_> for Runs {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Call(call) if call.func.as_attribute_expr().is_some_and(|it| it.attr.as_str() == "run") => {
                self.0.push(line(call));
            }
            _ => walk_expr(self, expression),
        }
    }
}

fn line(call: &ExprCall) -> String {
    let env = call.arguments.find_keyword("env").and_then(|keyword| keyword.value.as_dict_expr());
    let variables = env.into_iter().flat_map(|env| &env.items).filter_map(|item| {
        Some(format!("{}={}", text(item.key.as_ref()?)?, shlex::try_quote(text(&item.value)?).ok()?))
    });
    // Unpacked arguments are the user's own, as in `*session.posargs`.
    let given = call.arguments.args.iter().filter(|argument| !argument.is_starred_expr());
    let words = joined(given.map(|argument| text(argument).unwrap_or(UNKNOWN)));
    variables.chain([words]).collect::<Vec<_>>().join(" ")
}

fn text(expression: &Expr) -> Option<&str> {
    Some(expression.as_string_literal_expr()?.value.to_str())
}
