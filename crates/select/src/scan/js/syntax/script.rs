//! Finds the imports, paths and commands in a script by visiting its syntax tree. Start at [`read`].

use std::cell::Cell;

use base::path;
use oxc_allocator::Allocator;
use oxc_ast::ast::{
    Argument, AssignmentExpression, BinaryOperator, CallExpression, ExportAllDeclaration,
    ExportFromDeclaration, Expression, ForOfStatement, ForStatementLeft, FormalParameters, ImportDeclaration,
    ImportDeclarationSpecifier, ImportExpression, ImportOrExportKind, JSXOpeningElement, StringLiteral,
    TSImportEqualsDeclaration, TSImportType, TSModuleReference, TryStatement, VariableDeclaration,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::{ScopeFlags, ScopeId};

use super::bindings::{Binding, variables_of};
use super::calls::Callee;
use super::eval::Evaluator;
use super::{ANCHOR, Block, Facts, GAP, Load, Value, listing, loops, loose, parse};

/// How many names and calls are followed for one path.
const FUEL: usize = 32;
const PRAGMAS: [&str; 3] = ["@jest-environment ", "@vitest-environment ", "@jsxImportSource "];
/// A string with one of these prefixes is a command line, whatever is done with it.
const LAUNCHERS: [&str; 9] = ["node ", "tsx ", "ts-node ", "bun ", "npx ", "npm ", "pnpm ", "yarn ", "deno "];
/// A function with one of these in its name takes a module, as `proxyquire` and `importFresh` do.
const LOADER_WORDS: [&str; 7] = ["quire", "import", "Import", "mock", "rewire", "load", "jiti"];

/// Adds the facts of `block`. `None` if it does not parse.
pub fn read(block: Block, extension: &str, facts: &mut Facts) -> Option<()> {
    let allocator = Allocator::default();
    let Some(program) = parse(&allocator, block.text, extension) else {
        return block.text.contains("@flow").then(|| loose::read(block, &Load::Maybe, facts));
    };
    for comment in &program.comments {
        let text = comment.span.source_text(block.text);
        let rest = text.contains('@').then(|| PRAGMAS.iter().find_map(|pragma| text.split_once(pragma)));
        if let Some(specifier) = rest.flatten().and_then(|(_, rest)| rest.split_whitespace().next()) {
            facts.import(specifier, Load::Maybe, block.line(comment.span.start as usize));
        }
    }
    let evaluator = Evaluator::new(&program, block.name, &|_| Value::Unknown);
    let (shadowed, scopes) = Default::default();
    let wants_words = facts.may_declare_tests || listing::may_list(block.text);
    Finder { block, facts, evaluator, shadowed, scopes, wants_words, item: None, is_part: false, tries: 0 }
        .visit_program(&program);
    Some(())
}

struct Finder<'a, 'f> {
    block: Block<'f>,
    facts: &'f mut Facts,
    evaluator: Evaluator<'a>,
    /// What to restore as scopes end, and where each open scope starts in that list.
    shadowed: Vec<(&'a str, Option<Binding<'a>>)>,
    scopes: Vec<usize>,
    /// True if plain words may name modules or folders, as in a test.
    wants_words: bool,
    /// What the first parameter of the next function holds, if that is known.
    item: Option<Binding<'a>>,
    /// True while visiting part of a string expression that has already been recorded as a whole.
    is_part: bool,
    tries: usize,
}

impl<'a> Finder<'a, '_> {
    fn line(&self, span: Span) -> u32 {
        self.block.line(span.start as usize)
    }

    fn value(&mut self, expression: &'a Expression<'a>) -> Value {
        self.evaluator.with_fuel(FUEL).value(expression)
    }

    fn bind(&mut self, name: &'a str, binding: Binding<'a>) {
        self.shadowed.push((name, self.evaluator.bindings.insert(name, binding)));
    }

    fn declare(&mut self, source: &StringLiteral, kind: ImportOrExportKind, has_only_types: bool) {
        let inline = if has_only_types { Load::InlineTypes } else { Load::Always };
        self.facts.import(
            source.value.as_str(),
            if kind.is_type() { Load::Types } else { inline },
            self.line(source.span),
        );
    }

    /// Notes `specifier` as a module that is loaded, and visits it.
    fn load(&mut self, specifier: &'a Expression<'a>, load: &Load) {
        for text in self.value(specifier).spellings() {
            let load = if self.tries > 0 && !matches!(load, Load::Mock | Load::Text) {
                Load::Maybe
            } else {
                load.clone()
            };
            self.facts.import(text, load, self.line(specifier.span()));
        }
        self.is_part = true;
        self.visit_expression(specifier);
        self.is_part = false;
    }

    fn note_text(&mut self, text: &str, is_path: bool, span: Span) {
        let fits_a_package =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"@/._-".contains(&byte);
        if !text.is_empty() && !text.starts_with(['.', '/']) && text.bytes().all(fits_a_package) {
            self.facts.package_names.extend([text, " "]);
        }
        if text.contains(' ') && LAUNCHERS.iter().any(|launcher| text.starts_with(launcher)) {
            self.facts.command([text], self.line(span));
        } else if is_path || text.contains(['.', '/']) {
            self.facts.path(text, is_path, self.line(span));
            // Code for `eval`, `node -e` or a file that is about to be written.
            for specifier in loose::imports_in(text).filter(|specifier| !specifier.contains(GAP)) {
                self.facts.import(specifier, Load::Guess, self.line(span));
            }
        } else if self.wants_words {
            self.facts.words.add(text);
        }
    }

    fn note_value(&mut self, expression: &'a Expression<'a>, is_path: bool) {
        for text in self.value(expression).spellings() {
            self.note_text(&text, is_path, expression.span());
        }
    }

    fn note_command(&mut self, parts: &[Value], span: Span) {
        let words: Vec<_> = parts.iter().flat_map(Value::items).flat_map(Value::spellings).collect();
        self.facts.command(words.iter().map(String::as_str), self.line(span));
    }

    fn note_glob(&mut self, call: &'a CallExpression<'a>, patterns: &'a Expression<'a>) {
        let base =
            call.arguments.get(1).map(|options| self.evaluator.with_fuel(FUEL).argument(options).get("base"));
        let base = base.as_ref().and_then(Value::text).map(|base| format!("{base}/")).unwrap_or_default();
        let patterns = self.value(patterns);
        let (except, wanted): (Vec<_>, Vec<_>) =
            patterns.texts().into_iter().partition(|glob| glob.starts_with('!'));
        for glob in wanted {
            let except = except.iter().map(|glob| glob[1..].to_owned()).collect();
            self.facts.import(format!("{base}{glob}"), Load::Glob { except }, self.line(call.span));
        }
    }

    /// Notes what `call` does with its first argument. `true` if that needs no further visit.
    fn note_call(&mut self, call: &'a CallExpression<'a>, first: &'a Expression<'a>) -> bool {
        let callee = Callee::of(&call.callee);
        let is_fresh_require = matches!(&call.callee, Expression::CallExpression(inner) if Callee::of(&inner.callee).name == "createRequire");
        if is_fresh_require || self.evaluator.is_require(callee.name) {
            self.load(first, &Load::Always);
            return true;
        }
        match (callee.object, callee.name) {
            _ if self.evaluator.resolves_module(callee) => self.load(first, &Load::Located),
            (_, "requireActual" | "importActual" | "proxyquire" | "rewire" | "esmock" | "importFresh") => {
                self.load(first, &Load::Always);
            }
            (
                "jest" | "vi" | "vitest",
                "mock" | "doMock" | "requireMock" | "importMock" | "unstable_mockModule",
            )
            | ("jest", "createMockFromModule")
            | ("mock", "module") => match first {
                Expression::ImportExpression(import) => self.load(&import.source, &Load::Mock),
                _ => self.load(first, &Load::Mock),
            },
            ("import.meta", "glob" | "globEager") => self.note_glob(call, first),
            ("require", "context") | ("import.meta", "webpackContext") => {
                for folder in self.value(first).spellings() {
                    self.facts.import(
                        format!("{folder}/**"),
                        Load::Glob { except: Vec::new() },
                        self.line(call.span),
                    );
                }
            }
            (_, name) => {
                let line = self.line(call.span);
                listing::note_call(call, &mut self.evaluator, self.wants_words, line, self.facts);
                self.note_other_call(call, name, first);
                return false;
            }
        }
        true
    }

    fn note_other_call(&mut self, call: &'a CallExpression<'a>, name: &str, first: &'a Expression<'a>) {
        match name.trim_end_matches("Sync").trim_end_matches("Async") {
            "map" | "forEach" if first.is_specific_id("require") => {
                self.facts.import(GAP, Load::Always, self.line(call.span));
            }
            // Code that lists its own folder probably loads the modules in it.
            "readdir" if self.value(first).text().is_some_and(is_own_folder) => {
                self.facts.import(format!("./{GAP}"), Load::Always, self.line(call.span));
            }
            "readFile" | "readdir" | "opendir" | "createReadStream" | "readJson" | "cp" | "copy" | "glob"
            | "globby" => {
                self.note_value(first, true);
            }
            launcher @ ("exec" | "execFile" | "spawn" | "fork" | "execa" | "execaCommand" | "execaNode") => {
                let node = matches!(launcher, "fork" | "execaNode").then(|| Value::Text("node".into()));
                let evaluator = self.evaluator.with_fuel(FUEL);
                let given = call.arguments.iter().take(2).map(|argument| evaluator.argument(argument));
                let parts: Vec<_> =
                    node.into_iter().chain(given.filter(|part| !matches!(part, Value::Object(_)))).collect();
                self.note_command(&parts, call.span);
            }
            _ => {
                if let Expression::StringLiteral(text) = first
                    && text.value.starts_with('.')
                    && LOADER_WORDS
                        .iter()
                        .any(|word| call.callee.span().source_text(self.block.text).contains(word))
                {
                    self.facts.import(text.value.as_str(), Load::Guess, self.line(text.span));
                }
            }
        }
    }

    /// Returns `None` unless `expression` builds a string, and otherwise whether that is certainly a path.
    fn composes(&self, expression: &'a Expression<'a>) -> Option<bool> {
        let builds =
            |callee, arguments: &[Argument]| self.evaluator.builds_path(Callee::of(callee), arguments.len());
        match expression {
            Expression::TemplateLiteral(_) => Some(false),
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => Some(false),
            Expression::CallExpression(call) => builds(&call.callee, &call.arguments).then_some(true),
            Expression::NewExpression(call) => builds(&call.callee, &call.arguments).then_some(false),
            _ => None,
        }
    }
}

fn is_own_folder(text: &str) -> bool {
    text.strip_prefix(ANCHOR).and_then(|rest| path::join("", rest)).is_some_and(|rest| rest.is_empty())
}

impl<'a> Visit<'a> for Finder<'a, '_> {
    fn enter_scope(&mut self, _: ScopeFlags, _: &Cell<Option<ScopeId>>) {
        self.scopes.push(self.shadowed.len());
    }

    fn leave_scope(&mut self) {
        let start = self.scopes.pop().unwrap_or_default();
        for (name, outer) in self.shadowed.drain(start..).rev() {
            self.evaluator.bindings.insert(name, outer.unwrap_or(Binding::Unknown));
        }
    }

    fn visit_variable_declaration(&mut self, variables: &VariableDeclaration<'a>) {
        variables_of(self.alloc(variables), &mut |name, binding| self.bind(name, binding));
        walk::walk_variable_declaration(self, variables);
    }

    fn visit_formal_parameters(&mut self, parameters: &FormalParameters<'a>) {
        for name in parameters.iter_bindings().flat_map(|pattern| pattern.get_binding_identifiers()) {
            self.bind(name.name.as_str(), Binding::Unknown);
        }
        let first = parameters.items.first().and_then(|first| first.pattern.get_binding_identifier());
        if let (Some(item), Some(first)) = (self.item.take(), first) {
            self.bind(first.name.as_str(), item);
        }
        walk::walk_formal_parameters(self, parameters);
    }

    fn visit_for_of_statement(&mut self, each: &ForOfStatement<'a>) {
        let each = self.alloc(each);
        if let ForStatementLeft::VariableDeclaration(variable) = &each.left
            && variable.kind.is_const()
            && let Some(name) = variable.declarations.first().and_then(|it| it.id.get_binding_identifier())
            && let Some(item) = loops::item_of(&each.right, &self.evaluator, self.block.text)
        {
            self.visit_expression(&each.right);
            self.enter_scope(ScopeFlags::empty(), &each.scope_id);
            self.bind(name.name.as_str(), item);
            self.visit_statement(&each.body);
            self.leave_scope();
        } else {
            walk::walk_for_of_statement(self, each);
        }
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        walk::walk_assignment_expression(self, assignment);
        if let Some(name) = assignment.left.get_identifier_name()
            && let Some(binding @ Binding::Item(_)) = self.evaluator.bindings.get_mut(name)
        {
            *binding = Binding::Unknown;
        }
        if let Some(name) = assignment.left.get_identifier_name()
            && let Some(binding) = self.evaluator.bindings.get_mut(name)
            && let Binding::Constant(first) = *binding
            && !assignment.left.is_member_expression()
        {
            *binding = Binding::Variable(first);
        }
    }

    fn visit_try_statement(&mut self, statement: &TryStatement<'a>) {
        self.tries += 1;
        walk::walk_try_statement(self, statement);
        self.tries -= 1;
    }

    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        let is_type = |item: &_| matches!(item, ImportDeclarationSpecifier::ImportSpecifier(item) if item.import_kind.is_type());
        let has_only_types =
            import.specifiers.as_ref().is_some_and(|items| !items.is_empty() && items.iter().all(is_type));
        let mut attributes = import.with_clause.iter().flat_map(|clause| &clause.with_entries);
        if attributes.any(|attribute| attribute.value.value != "json") {
            self.facts.import(import.source.value.as_str(), Load::Text, self.line(import.source.span));
        } else {
            self.declare(&import.source, import.import_kind, has_only_types);
        }
    }

    fn visit_export_from_declaration(&mut self, export: &ExportFromDeclaration<'a>) {
        let items = &export.specifiers;
        let has_only_types = !items.is_empty() && items.iter().all(|item| item.export_kind.is_type());
        self.declare(&export.source, export.export_kind, has_only_types);
    }

    fn visit_export_all_declaration(&mut self, export: &ExportAllDeclaration<'a>) {
        self.declare(&export.source, export.export_kind, false);
    }

    fn visit_ts_import_equals_declaration(&mut self, import: &TSImportEqualsDeclaration<'a>) {
        if let TSModuleReference::ExternalModuleReference(module) = &import.module_reference {
            self.declare(&module.expression, import.import_kind, false);
        }
    }

    fn visit_ts_import_type(&mut self, import: &TSImportType<'a>) {
        self.declare(&import.source, ImportOrExportKind::Type, false);
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        let load = if import.options.is_some() { Load::Text } else { Load::Always };
        self.load(&self.alloc(import).source, &load);
    }

    fn visit_jsx_opening_element(&mut self, element: &JSXOpeningElement<'a>) {
        self.facts.has_jsx = true;
        walk::walk_jsx_opening_element(self, element);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let call = self.alloc(call);
        let first = call.arguments.first().and_then(Argument::as_expression);
        let is_noted = first.is_some_and(|first| !self.is_part && self.note_call(call, first));
        if let Some(name) = call.callee.get_identifier_reference().filter(|it| it.name.starts_with("use")) {
            self.facts.auto_imports.add(&name.name);
        }
        self.visit_expression(&call.callee);
        if let Some(types) = &call.type_arguments {
            self.visit_ts_type_parameter_instantiation(types);
        }
        self.item = loops::item_in_call(call, &self.evaluator, self.block.text);
        for argument in call.arguments.iter().skip(is_noted.into()) {
            self.visit_argument(argument);
        }
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        let expression = self.alloc(expression);
        let composes = self.composes(expression);
        match (expression, composes) {
            (Expression::StringLiteral(text), _) if !self.is_part => {
                self.note_text(&text.value, false, text.span);
            }
            (_, Some(is_path)) if !self.is_part => self.note_value(expression, is_path),
            (Expression::TaggedTemplateExpression(tagged), _)
                if matches!(Callee::of(&tagged.tag).name, "$" | "execa") =>
            {
                let line = self.evaluator.with_fuel(FUEL).template(&tagged.quasi);
                self.note_command(&[line], tagged.span);
            }
            (Expression::StaticMemberExpression(member), _) => match member.property.name.as_str() {
                "vitest" => self.facts.has_inline_tests |= matches!(member.object, Expression::ImportMeta(_)),
                "bin" => self.facts.reads_bin = Some(self.line(member.span)),
                _ => {}
            },
            _ => {}
        }
        let is_choice = matches!(expression, Expression::ConditionalExpression(_));
        let outer = self.is_part;
        self.is_part = composes.is_some() || (outer && is_choice);
        walk::walk_expression(self, expression);
        self.is_part = outer;
    }
}
