//! Evaluates the function calls whose results can be known without running them, mainly those that build
//! paths, such as `path.join`, and those that wrap configs, such as `defineConfig`.

use oxc_ast::ast::{Argument, Expression};

use super::bindings::Binding;
use super::eval::{Evaluator, fold};
use super::{ANCHOR, CWD, Value};

/// The function in a call: `object.name(...)`, or `name(...)` with an empty `object`.
#[derive(Clone, Copy)]
pub struct Callee<'a> {
    /// The last name before the dot, or `?` if that expression has no name.
    pub object: &'a str,
    /// The name of the function or method, or `?` if it has none.
    pub name: &'a str,
}

impl<'a> Callee<'a> {
    /// Reads the names in `callee`, also from the form `(0, path.join)` that compilers write.
    pub fn of(callee: &'a Expression<'a>) -> Self {
        match callee.get_inner_expression() {
            Expression::Identifier(name) => Self { object: "", name: name.name.as_str() },
            Expression::ImportMeta(_) => Self { object: "", name: "import.meta" },
            Expression::StaticMemberExpression(member) => {
                Self { object: last_name(&member.object), name: member.property.name.as_str() }
            }
            Expression::SequenceExpression(sequence) if let Some(last) = sequence.expressions.last() => {
                Self::of(last)
            }
            _ => Self { object: "", name: "?" },
        }
    }
}

fn last_name<'a>(expression: &'a Expression<'a>) -> &'a str {
    match expression.get_inner_expression() {
        Expression::Identifier(name) => name.name.as_str(),
        Expression::ImportMeta(_) => "import.meta",
        Expression::StaticMemberExpression(member) => member.property.name.as_str(),
        Expression::CallExpression(call) if call.callee.is_specific_id("createRequire") => "require",
        _ => "?",
    }
}

impl<'a> Evaluator<'a> {
    /// Whether `name` is `require`, under any name that `createRequire` gave it.
    pub fn is_require(&self, name: &str) -> bool {
        matches!(name, "require" | "__require" | "__non_webpack_require__")
            || matches!(self.bindings.get(name), Some(Binding::Constant(Expression::CallExpression(call)))
                if Callee::of(&call.callee).name == "createRequire")
    }

    /// Whether the call returns the path of a module, as `require.resolve` and `import.meta.resolve` do.
    pub fn resolves_module(&self, callee: Callee) -> bool {
        callee.name == "resolve" && (callee.object == "import.meta" || self.is_require(callee.object))
    }

    /// Whether the call builds a path from its arguments. Their number tells it apart from an array's `join`
    /// and a promise's `resolve`, which take only one.
    pub fn builds_path(&self, callee: Callee, arguments: usize) -> bool {
        let is_imported =
            || matches!(self.bindings.get(callee.name), Some(Binding::Import(..) | Binding::Property(..)));
        match callee.name {
            "resolve" if self.resolves_module(callee) => false,
            "join" | "resolve" | "URL" if arguments > 1 => true,
            "resolve" | "normalize" => callee.object == "path" || (callee.object.is_empty() && is_imported()),
            "dirname" | "fileURLToPath" | "pathToFileURL" => true,
            _ => false,
        }
    }

    /// Evaluates a call of `function` with `arguments`.
    pub(super) fn call(&mut self, function: &'a Expression<'a>, arguments: &'a [Argument<'a>]) -> Value {
        let callee = Callee::of(function);
        let mut values: Vec<_> = arguments.iter().map(|argument| self.argument(argument)).collect();
        let text = |text: &str| Value::Text(text.to_owned());
        if self.builds_path(callee, values.len()) {
            match callee.name {
                "resolve" => values.insert(0, Value::Text(CWD.into())),
                "dirname" => values.push(text("..")),
                "URL" if values[1].text().is_none() => return values.swap_remove(0),
                // The base's last segment is dropped, and is empty in a folder's URL.
                "URL" => {
                    let is_folder = values[1].text().is_some_and(|base| base.ends_with(['/', '.']));
                    values =
                        vec![values[1].clone(), text(if is_folder { "." } else { ".." }), values[0].clone()];
                }
                _ => {}
            }
            return fold(values, join);
        }
        let first = values.first().cloned().unwrap_or_default();
        if self.resolves_module(callee) {
            let is_relative = first.text().is_some_and(|specifier| specifier.starts_with('.'));
            return if is_relative { fold([self.named("__dirname"), first], join) } else { first };
        }
        match (callee.name, function.get_inner_expression()) {
            (name, _) if self.is_require(name) => first.text().map_or(Value::Unknown, self.load),
            ("cwd", _) => Value::Text(CWD.into()),
            ("tmpdir" | "mkdtemp" | "mkdtempSync", _) => text("/tmp"),
            ("RegExp", _) => first.text().map_or(Value::Unknown, |source| Value::Regex(source.to_owned())),
            (
                "defineConfig" | "defineProject" | "defineWorkspace" | "freeze" | "String" | "normalizePath",
                _,
            ) => first,
            ("mergeConfig", _) => values.into_iter().take(2).fold(Value::Absent, Value::merge),
            ("assign", _) => values.into_iter().fold(Value::Absent, Value::spread),
            ("toString" | "filter", Expression::StaticMemberExpression(member)) => {
                Value::Either(vec![self.value(&member.object)])
            }
            ("concat", Expression::StaticMemberExpression(member)) => {
                Value::List([vec![self.value(&member.object)], values].concat())
            }
            (name, function) => {
                let bound = self.bindings.get(name).filter(|_| callee.object.is_empty()).copied();
                self.apply(bound.unwrap_or(Binding::Constant(function)), &values).unwrap_or_else(|| {
                    // A wrapper, as in `withPlugin(config)`, most likely keeps what it is given.
                    let made = if matches!(bound, Some(Binding::Import(..))) {
                        self.named(name)
                    } else {
                        Value::Absent
                    };
                    let objects =
                        std::iter::once(made).chain(values).filter(|value| value.entries().next().is_some());
                    objects.fold(Value::Absent, Value::merge).opened()
                })
            }
        }
    }
}

/// Appends a segment to a path. An anchored one starts anew, and a computed start stays computed.
fn join(mut path: String, segment: &str) -> String {
    let is_fresh = path.strip_prefix(CWD) == Some("") && segment.starts_with([super::GAP, '/']);
    if path.is_empty() || is_fresh || segment.starts_with([ANCHOR, CWD]) {
        return segment.to_owned();
    }
    path.push('/');
    path + segment
}
