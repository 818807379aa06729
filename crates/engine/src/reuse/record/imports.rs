//! Tells which modules some code may have used. Only the first import of a module runs it, so in a process that
//! tests share, a later test shows no sign of the modules that it got from the cache.

use std::collections::BTreeSet;

use base::path;
use foldhash::HashMap;
use select::outline::Import;

use super::code::Code;
use super::works::Works;

/// The imports of one recording's code.
pub struct Imports<'a> {
    code: &'a Code,
    /// The modules that any part loaded.
    pub loaded: BTreeSet<usize>,
    /// For each module, those that loading it loads or runs.
    at_load: Vec<Vec<usize>>,
    /// For each Python function with an import, the modules that it may get.
    in_function: HashMap<usize, Vec<usize>>,
}

impl<'a> Imports<'a> {
    /// `of_module` has the parts that ran while each module loaded.
    pub fn new(works: &Works, code: &'a Code, of_module: &HashMap<usize, Vec<usize>>) -> Self {
        let loaded = works.parts.iter().flat_map(|part| &part.modules).copied().collect();
        let mut imports =
            Self { code, loaded, at_load: code.eager_imports.clone(), in_function: HashMap::default() };
        // The loaded modules at or beneath each name.
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        for &module in &imports.loaded {
            let names = code.modules[module].path.trim_end_matches(".py").split('/');
            names.for_each(|name| by_name.entry(name).or_default().push(module));
        }
        for module in
            (0..code.modules.len()).filter(|&module| path::extension(&code.modules[module].path) == "py")
        {
            imports.add_statements_of(module, &by_name);
        }
        for (&module, parts) in of_module {
            let used: Vec<_> = works
                .with_uses(parts.iter().copied())
                .into_iter()
                .flat_map(|part| imports.of_part(works, part))
                .collect();
            imports.at_load[module].extend(used);
        }
        imports
    }

    /// Adds what each import statement of a Python `module` may get. The recorder sees any other kind of import.
    fn add_statements_of(&mut self, module: usize, by_name: &HashMap<&str, Vec<usize>>) {
        let (code, outline) = (self.code, &self.code.outlines[module]);
        let links =
            code.modules[module].imports.iter().filter_map(|(line, file)| Some((*line, code.module(file)?)));
        let links: Vec<_> = links.filter(|(_, target)| self.loaded.contains(target)).collect();
        // The graph has one link for two statements that lead to one file, and none if it cannot resolve one.
        let by_spelling = |import: &Import| {
            let has_name = |name: &str, file: &str| file.split(['/', '.']).any(|part| part == name);
            let top = import.specifier.split('.').next().unwrap_or_default();
            let is_unresolved = !import.is_standard
                && !code.modules[module].imports.iter().any(|(_, file)| has_name(top, file));
            let unresolved = by_name.get(top).filter(|_| is_unresolved).into_iter();
            let is_spelled =
                |target: &usize| has_name(path::module_name(&code.modules[*target].path), &import.specifier);
            links
                .iter()
                .map(|&(_, target)| target)
                .filter(is_spelled)
                .chain(unresolved.flatten().copied())
                .collect::<Vec<_>>()
        };
        let of_imports = outline.imports.iter().flat_map(|import| {
            let linked = links.iter().filter(|(line, _)| import.is_on(*line)).map(|&(_, target)| target);
            let targets: Vec<_> = linked.chain(by_spelling(import)).collect();
            import.places.iter().map(move |lines| (*lines.start(), targets.clone()))
        });
        let others = links.iter().filter(|(line, _)| !outline.imports.iter().any(|it| it.is_on(*line)));
        for (line, targets) in of_imports.chain(others.map(|&(line, target)| (line, vec![target]))) {
            match code.function_on(module, line) {
                Some(function) => self.in_function.entry(function).or_default().extend(targets),
                None => self.at_load[module].extend(targets),
            }
        }
    }

    /// The modules that `part` loaded, ran a function of, or may have got from the cache.
    pub fn of_part(&self, works: &Works, part: usize) -> Vec<usize> {
        let part = &works.parts[part];
        let imported = part.functions.iter().filter_map(|function| self.in_function.get(function)).flatten();
        part.modules.iter().chain(imported).copied().collect()
    }

    /// `modules` and all that loading them loads or runs, but for those that are `known` with all of theirs.
    pub fn with_loads(
        &self,
        modules: impl IntoIterator<Item = usize>,
        known: &BTreeSet<usize>,
    ) -> BTreeSet<usize> {
        reachable(modules, known, &self.at_load)
    }

    /// The modules that are sure to load with `module`.
    pub fn eager_from(&self, module: Option<usize>) -> BTreeSet<usize> {
        reachable(module, &BTreeSet::new(), &self.code.eager_imports)
    }
}

fn reachable(
    starts: impl IntoIterator<Item = usize>,
    known: &BTreeSet<usize>,
    next: &[Vec<usize>],
) -> BTreeSet<usize> {
    let (mut pending, mut all) = (Vec::from_iter(starts), BTreeSet::new());
    while let Some(one) = pending.pop() {
        if !known.contains(&one) && all.insert(one) {
            pending.extend(&next[one]);
        }
    }
    all
}
