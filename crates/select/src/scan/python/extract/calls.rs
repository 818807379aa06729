//! Evaluates calls of the functions that build paths, load modules and start processes. A function is
//! recognized by the last part of its name, so `os.path.join` is `join`.

use std::mem;

use ruff_python_ast::{Expr, ExprCall};
use ruff_text_size::Ranged;

use super::notes::Role;
use super::value::{Known, Value, anchor, text_of};
use super::{Extractor, is_named, last_name};
use crate::scan::python::facts::{Kind, child_of, parent_of};

impl<'a> Extractor<'a> {
    /// Visits a call and records what it loads or starts. Returns its result if that is a known string or
    /// path.
    pub(super) fn call(&mut self, call: &'a ExprCall) -> Known<'a> {
        let function = match &*call.func {
            Expr::Name(name) => {
                self.imported.get(&*name.id).and_then(|(_, taken)| *taken).unwrap_or(&name.id)
            }
            other => last_name(other),
        };
        let owner = call.func.as_attribute_expr().map(|method| &*method.value);
        let arguments = &*call.arguments.args;
        for keyword in &call.arguments.keywords {
            let role = keyword.arg.as_ref().map_or(Role::Any, |name| self.role_of_name(name));
            self.visit_as(role, &keyword.value);
        }
        self.note_listing(function, owner, call);
        if self.reads_resource(function, owner) {
            return self.resource(call);
        }
        if let Some(value) = self.path_call(function, owner, arguments) {
            return value;
        }
        if let Some(value) = self.string_call(function, owner, arguments) {
            return value;
        }

        self.visit_as(Role::Any, owner.unwrap_or(&call.func));
        let used = self.loading_call(function, call);
        let role = match function {
            "append" | "extend" | "insert" => owner.map_or(Role::Any, |list| self.role_of_target(list)),
            "syspath_prepend" | "addsitedir" | "extend_sys_path" => Role::SearchPath,
            "chdir" => Role::WorkingFolder,
            "getLogger" | "get_logger" | "TypeVar" | "ForwardRef" => Role::Nothing,
            "list" | "tuple" | "sorted" => self.role,
            _ => Role::Any,
        };
        let outer = mem::replace(&mut self.role, role);
        self.sequence(arguments.get(used..).unwrap_or_default());
        self.role = outer;
        None
    }

    /// The result of a function of `os.path`, `pathlib` or `glob`, if this is one.
    fn path_call(&mut self, function: &str, owner: Option<&'a Expr>, given: &'a [Expr]) -> Option<Known<'a>> {
        let is_method =
            owner.is_some_and(|owner| !matches!(last_name(owner), "glob" | "os" | "io" | "codecs"));
        Some(match (function, owner, given) {
            ("Path" | "PurePath" | "PosixPath" | "PurePosixPath" | "pjoin", ..) | ("join", _, [_, _, ..]) => {
                let start = owner.and_then(|owner| self.evaluate(owner));
                let mut parts = self.evaluate_all(given);
                parts.splice(..0, start.map(Some));
                Value::join(&parts)
            }
            ("joinpath" | "glob" | "rglob", Some(owner), _) if is_method => {
                let mut parts = vec![self.evaluate(owner)];
                parts.extend((function == "rglob").then(|| Some(Value::string("**"))));
                parts.extend(self.evaluate_all(given));
                let path = Value::join(&parts);
                if function == "joinpath" { path } else { self.discard(path, owner) }
            }
            ("dirname", _, [path]) => self.evaluate(path).map(|path| path.parent()),
            ("basename", _, [path]) => self.evaluate(path).and(None),
            ("abspath" | "realpath" | "normpath" | "fspath", _, [path]) | ("str", None, [path]) => {
                self.evaluate(path)
            }
            ("resolve" | "absolute" | "as_posix", Some(path), []) => self.evaluate(path),
            ("with_name", Some(path), [name]) => {
                Value::join(&[self.evaluate(path).map(|path| path.parent()), self.evaluate(name)])
            }
            ("with_suffix", Some(path), [suffix]) => {
                let stem = |path: Value| {
                    let extension = base::path::extension(&path.text);
                    Value::path(path.text.trim_end_matches(extension).trim_end_matches('.').to_owned())
                };
                Value::concat(&[self.evaluate(path).map(stem), self.evaluate(suffix)], "")
            }
            ("open" | "listdir" | "scandir" | "walk" | "glob" | "iglob", _, [path, rest @ ..])
                if !is_method =>
            {
                self.sequence(rest);
                self.open(path)
            }
            ("iterdir", Some(path), []) => self.open(path),
            ("mkdtemp" | "gettempdir" | "mktemp", ..) => Some(Value::path(anchor::SCRATCH.to_string())),
            _ => return None,
        })
    }

    /// Records a file that is read or a folder that is listed. Code that lists its own folder wants the
    /// modules.
    fn open(&mut self, path: &'a Expr) -> Known<'a> {
        let value = Value::path(self.evaluate(path)?.text);
        let is_own_folder = value.text.strip_prefix(anchor::HERE) == Some("");
        self.notes.note(&value, if is_own_folder { Role::ModuleFolder } else { self.role }, path.start());
        None
    }

    /// The result of a method of `str`, if this is one.
    fn string_call(
        &mut self,
        function: &str,
        owner: Option<&'a Expr>,
        given: &'a [Expr],
    ) -> Option<Known<'a>> {
        Some(match (function, owner?, given) {
            ("format", template, _) => {
                let (template, arguments) = (self.evaluate(template), self.evaluate_all(given));
                match template {
                    Some(template) => Some(template.format(&arguments)),
                    None => {
                        arguments.into_iter().zip(given).find_map(|(it, source)| self.discard(it, source))
                    }
                }
            }
            ("join", Expr::StringLiteral(separator), [list])
                if matches!(separator.value.to_str(), "." | "/") =>
            {
                let parts =
                    list.as_list_expr().map(|it| &it.elts).or(list.as_tuple_expr().map(|it| &it.elts))?;
                Value::concat(&self.evaluate_all(parts), separator.value.to_str())
            }
            _ => return None,
        })
    }

    fn reads_resource(&self, function: &str, owner: Option<&Expr>) -> bool {
        let is_of_resources = || {
            let imports = &self.notes.facts.imports;
            let module = match owner {
                Some(owner) => self.module_of(owner),
                None => self.imported.get(function).map(|&(at, _)| imports[at].module.clone()),
            };
            module.is_some_and(|module| module.ends_with("resources") || module == "pkgutil")
        };
        match function {
            "files" | "read_text" | "read_binary" | "open_text" | "open_binary" | "path" | "contents"
            | "get_data" => is_of_resources(),
            "resource_filename" | "resource_string" | "resource_stream" | "resource_listdir"
            | "PackageLoader" => true,
            _ => false,
        }
    }

    /// A path given as a package and the names beneath it. The package is imported on the way.
    fn resource(&mut self, call: &'a ExprCall) -> Known<'a> {
        let Some((package, names)) = call.arguments.args.split_first() else {
            return Some(Value::path(anchor::HERE.to_string()));
        };
        let named = self.evaluate_apart(package).map(|value| value.as_module().into_owned());
        let module = named.or_else(|| self.module_of(package)).filter(|module| !module.contains('*'));
        if let Some(module) = &module {
            self.notes.refer(module, Kind::Module, package.start());
        }
        let mut parts = vec![module.map(|module| Value::folder_of(&module))];
        parts.extend(self.evaluate_all(names));
        if names.is_empty() && is_named(&call.func, "PackageLoader") {
            parts.push(Some(Value::string("templates")));
        }
        Value::join(&parts)
    }

    /// Notes what the call loads or starts, and gives the number of arguments that it has visited.
    fn loading_call(&mut self, function: &str, call: &'a ExprCall) -> usize {
        let at = call.start();
        let first = call.arguments.args.first();
        let kind = match function {
            "import_module" | "__import__" | "find_spec" => return self.import_call(function, call),
            "importorskip" | "import_string" | "import_from_string" | "resolve_name" | "lazy_import"
            | "symbol_by_name" | "locate" => Kind::Module,
            "run_module" => Kind::Main,
            "call_command" => Kind::DjangoCommand,
            "entry_points"
            | "iter_entry_points"
            | "load_setuptools_entrypoints"
            | "ExtensionManager"
            | "DriverManager"
            | "NamedExtensionManager"
            | "load_entry_point" => {
                let keyword = call.arguments.find_keyword("group").map(|keyword| &keyword.value);
                let group = keyword.or(first).and_then(Expr::as_string_literal_expr);
                let group = group.filter(|_| function != "load_entry_point");
                self.notes.refer(group.map_or("*", |group| group.value.to_str()), Kind::EntryPoints, at);
                return 0;
            }
            "iter_modules" | "walk_packages" => {
                self.notes.computed(at);
                if let Some(folders) = first {
                    self.visit_as(Role::ModuleFolder, folders);
                }
                return 1;
            }
            "spec_from_file_location" | "SourceFileLoader" | "load_source" | "run_path" => {
                let position = usize::from(function != "run_path");
                let path = call.arguments.args.get(position);
                let value = path.and_then(|path| self.evaluate_apart(path));
                if text_of(value.as_ref()).contains('*') {
                    self.notes.computed(at);
                }
                if let Some(path) = value {
                    self.notes.note(&Value::path(path.text), Role::Any, at);
                }
                return position + 1;
            }
            "autodiscover_modules" | "autodiscover_tasks" => {
                let name = first.and_then(Expr::as_string_literal_expr).map(|name| name.value.to_str());
                self.notes.refer(&format!("*.{}", name.unwrap_or("tasks")), Kind::Module, at);
                return 0;
            }
            "load" if call.arguments.is_empty() => {
                self.notes.calls_load = true;
                return 0;
            }
            "exec" if call.func.is_name_expr() => {
                self.notes.computed(at);
                return 0;
            }
            "run"
            | "system"
            | "popen"
            | "which"
            | "spawn"
            | "create_subprocess_exec"
            | "create_subprocess_shell" => {
                self.notes.starts_processes = true;
                return 0;
            }
            _ => {
                let is_own = |argument: &Expr| is_named(argument, "__name__");
                if first.is_some_and(is_own) && is_lazy_loader(function) {
                    self.notes.computed(at);
                    self.notes.is_lazy = true;
                }
                return 0;
            }
        };
        let name = first.and_then(|name| self.evaluate_apart(name));
        self.notes.load(&name.as_ref().map_or("*".into(), Value::as_module), kind, at);
        1
    }

    /// `import_module(name, package)` and `__import__(name, globals, locals, fromlist, level)`.
    fn import_call(&mut self, function: &str, call: &'a ExprCall) -> usize {
        let mut argument = |keyword, position| {
            let value = self.evaluate_apart(call.arguments.find_argument_value(keyword, position)?)?;
            Some((value.text.starts_with('.'), value.as_module().into_owned()))
        };
        let (is_relative, mut name) = argument("name", 0).unwrap_or((false, "*".to_owned()));
        if function == "__import__" {
            if call.arguments.find_argument_value("level", 4).is_some() {
                self.notes.load(&format!(".{name}"), Kind::Candidate, call.start());
            }
            let taken = call.arguments.find_argument_value("fromlist", 3).and_then(Expr::as_list_expr);
            for taken in taken.into_iter().flat_map(|list| &list.elts).filter(|_| name != "*") {
                let taken = taken.as_string_literal_expr().map_or("*", |taken| taken.value.to_str());
                self.notes.load(&child_of(&name, taken), Kind::Module, call.start());
            }
            self.notes.load(&name, Kind::Module, call.start());
            return 1;
        }
        match argument("package", 1) {
            Some((_, package)) if is_relative => {
                let inner = name.trim_start_matches('.');
                let start = (1..name.len() - inner.len()).fold(package, |package, _| parent_of(&package));
                name = child_of(&start, inner);
            }
            None if is_relative => name = format!("*.{}", name.trim_start_matches('.')),
            _ => {}
        }
        self.notes.load(&name, Kind::Module, call.start());
        2
    }
}

/// The helpers of `lazy_loader` and `apipkg`, and the `_LazyModule` that many packages write themselves.
fn is_lazy_loader(function: &str) -> bool {
    matches!(function, "attach" | "attach_stub" | "initpkg")
        || function.contains("Lazy")
        || function.contains("lazy")
}
