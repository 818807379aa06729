//! Tells which parts of a recording count for each test file and case. Work that is done once, as when a module
//! loads, counts for every test that could have done it.

use std::collections::{BTreeMap, BTreeSet};

use base::path;
use foldhash::HashMap;
use select::graph::Kind;
use select::outline::Name;
use select::{Access, Footprints};

use super::Paths;
use super::code::Code;
use super::memories::Memories;
use super::works::Works;
use crate::reuse::trace::{CaseTrace, Numbers};
use crate::runner::recording::{CaseRun, Owner};
use crate::runner::{FileResult, Outcome, Status};

/// What one test file used, in numbers of modules, parts and inputs.
pub struct Usage {
    pub modules: BTreeSet<usize>,
    pub eager_modules: BTreeSet<usize>,
    /// The modules that it used although the graph does not lead to them.
    pub unlinked_modules: Vec<usize>,
    /// The parts that count for all its cases.
    pub works: BTreeSet<usize>,
    pub inputs: BTreeSet<usize>,
    /// Its cases, or `None` if the file has no whole record.
    pub cases: Option<Vec<CaseTrace>>,
}

/// The parts of a recording by their owners.
pub struct Owners<'a> {
    works: &'a Works<'a>,
    code: &'a Code,
    footprints: &'a Footprints<'a>,
    of_job: Vec<usize>,
    of_module: HashMap<usize, Vec<usize>>,
    pub memories: Memories<'a>,
    of_file: BTreeMap<String, Vec<usize>>,
    cases: HashMap<String, Vec<(usize, &'a CaseRun)>>,
    /// For each part, the number of cases that it counts for by their own `uses`.
    case_counts: Vec<usize>,
    /// For each module, the names by which it may ask for others.
    module_names: Vec<BTreeSet<Name>>,
    /// The modules that any part loaded.
    loaded: BTreeSet<usize>,
}

impl<'a> Owners<'a> {
    pub fn new(works: &'a Works<'a>, code: &'a Code, paths: &Paths, footprints: &'a Footprints<'a>) -> Self {
        let (mut of_job, mut of_function, mut case_counts) =
            (Vec::new(), Vec::new(), vec![0; works.parts.len()]);
        let mut of_module: HashMap<_, Vec<_>> = HashMap::default();
        let mut of_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut cases: HashMap<_, Vec<_>> = HashMap::default();
        let module_at = |file: &str| code.module(&paths.real(file)?);
        for (index, owner) in
            works.parts.iter().enumerate().filter_map(|(index, part)| Some((index, part.owner?)))
        {
            match owner {
                Owner::Module(file) if let Some(module) = module_at(file) => {
                    of_module.entry(module).or_default().push(index)
                }
                // Nothing tells which tests load a module that the graph does not have.
                Owner::Job | Owner::Module(_) => of_job.push(index),
                Owner::Remembering(file, line) => {
                    of_function
                        .extend(module_at(file).and_then(|it| Some((code.function_on(it, *line)?, index))));
                }
                Owner::File(file) => {
                    of_file.entry(paths.real(file).unwrap_or_default()).or_default().push(index)
                }
                Owner::Case(case) => {
                    cases.entry(paths.real(&case.file).unwrap_or_default()).or_default().push((index, case));
                    works.with_uses([index]).into_iter().for_each(|part| case_counts[part] += 1);
                }
            }
        }
        let memories = Memories::new(works, code, &of_function);
        let module_names = code.outlines.iter().map(|outline| outline.module_names().collect()).collect();
        let loaded = works.parts.iter().flat_map(|part| &part.modules).copied().collect();
        Self {
            works,
            code,
            footprints,
            of_job,
            of_module,
            memories,
            of_file,
            cases,
            case_counts,
            module_names,
            loaded,
        }
    }

    /// Whether any tests shared a process.
    pub fn is_shared(&self) -> bool {
        !self.cases.is_empty() || self.works.parts.iter().any(|part| part.shares_a_process)
    }

    /// For each module, the parts that ran while it loaded.
    pub fn of_modules(&self) -> Vec<Numbers> {
        let parts = |module| self.of_module.get(&module).into_iter().flatten().copied().collect();
        (0..self.code.modules.len()).map(parts).collect()
    }

    pub fn usage(&self, result: &FileResult) -> Usage {
        let (parts, test) = (&self.works.parts, &*result.path);
        let of_file = self.of_file.get(test).map_or(&[][..], Vec::as_slice);
        let cases = self.cases.get(test).map_or(&[][..], Vec::as_slice);
        let is_shared = path::extension(test) == "py" || of_file.iter().any(|&it| parts[it].shares_a_process);
        let starts = || of_file.iter().copied().chain(cases.iter().map(|&(part, _)| part));
        // In a shared process, what a file's scope uses also lists the modules that other files have loaded.
        let own = if of_file.iter().any(|&it| parts[it].shares_a_process) {
            starts().collect()
        } else {
            self.works.with_uses(starts())
        };
        let own = own.into_iter().filter(|&part| parts[part].owner != Some(&Owner::Job));
        let used: BTreeSet<_> =
            own.flat_map(|part| &parts[part].modules).copied().chain(self.code.module(test)).collect();

        let of_job = self.works.with_uses(self.of_job.iter().copied());
        let is_test =
            |&module: &usize| self.footprints.kind(&self.code.modules[module].path) == Some(Kind::Test);
        let for_all = of_job.iter().flat_map(|&part| &parts[part].modules).copied().filter(|it| !is_test(it));
        let mut modules = self.with_loads(used.iter().copied().chain(for_all));
        if is_shared {
            modules = self.with_cached_imports(modules, test);
        }
        let of_modules = modules.iter().filter_map(|module| self.of_module.get(module)).flatten();
        let works = self.works.with_uses(of_file.iter().chain(of_modules).chain(&of_job).copied());

        let all = self.works.with_uses(starts().chain(works.iter().copied()));
        let mut inputs: BTreeSet<_> = all.iter().flat_map(|&part| &parts[part].inputs).copied().collect();
        let linked = self.footprints.closure([test]);
        inputs.retain(|&it| {
            self.works.inputs[it].access != Access::Loaded || !linked.contains(&*self.works.inputs[it].path)
        });
        let unlinked = self
            .with_loads(used)
            .into_iter()
            .filter(|&it| self.loaded.contains(&it) && !linked.contains(&*self.code.modules[it].path));
        let gap = if of_file.is_empty() {
            Some("did not end")
        } else {
            works.iter().find_map(|&part| parts[part].gap)
        };
        if let Some(gap) = gap {
            base::log::note(|| format!("{test} has no trace. It {gap}"));
        }
        Usage {
            eager_modules: self.eager_from(self.code.module(test)),
            unlinked_modules: unlinked.collect(),
            cases: self
                .cases_of(result, of_file, cases, &works)
                .filter(|_| gap.is_none() && self.code.module(test).is_some()),
            modules,
            works,
            inputs,
        }
    }

    /// `modules` of `test`, and those that they may have got from the cache after another test had loaded them.
    fn with_cached_imports(&self, modules: BTreeSet<usize>, test: &str) -> BTreeSet<usize> {
        let path = |module: usize| &*self.code.modules[module].path;
        let reached = self.footprints.closure(modules.iter().copied().map(path).chain([test]));
        let cached = self.loaded.iter().copied().filter(|&module| reached.contains(path(module)));
        if path::extension(test) != "py" {
            return self.with_loads(cached.chain(modules));
        }
        // The recorder sees any other import of a cached module than a statement, and a statement spells its name.
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        cached.for_each(|module| {
            by_name.entry(Name::member(path::module_name(path(module)))).or_default().push(module)
        });
        reachable(modules, |module| {
            let linked =
                self.code.modules[module].imports.iter().filter_map(|(_, file)| self.code.module(file));
            let named =
                self.module_names[module].iter().filter_map(|name| by_name.get(name)).flatten().copied();
            linked.filter(|it| self.loaded.contains(it)).chain(named).chain(self.loads(module)).collect()
        })
    }

    /// The modules that loading `module` loads or runs.
    fn loads(&self, module: usize) -> Vec<usize> {
        let parts = self.works.with_uses(self.of_module.get(&module).into_iter().flatten().copied());
        parts
            .into_iter()
            .flat_map(|part| &self.works.parts[part].modules)
            .chain(&self.code.eager_imports[module])
            .copied()
            .collect()
    }

    /// `modules`, and all that loading them loads or runs.
    fn with_loads(&self, modules: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        reachable(modules, |module| self.loads(module))
    }

    fn eager_from(&self, module: Option<usize>) -> BTreeSet<usize> {
        reachable(module, |module| self.code.eager_imports[module].clone())
    }

    /// The cases of a file, unless something went wrong that no case accounts for.
    fn cases_of(
        &self,
        result: &FileResult,
        of_file: &[usize],
        cases: &[(usize, &CaseRun)],
        for_all: &BTreeSet<usize>,
    ) -> Option<Vec<CaseTrace>> {
        if path::extension(&result.path) != "py" {
            let own = BTreeSet::from_iter(of_file.iter().copied());
            let parts = self
                .works
                .with_uses(own.iter().copied())
                .into_iter()
                .chain(self.memories.borrowed(&own, &(for_all - &own)));
            let (works, is_skipped) = (Some(parts.collect()), result.outcome == Outcome::Skipped);
            let whole =
                CaseTrace { id: String::new(), works, is_skipped, tests: result.cases.len(), ms: result.ms };
            return (result.outcome.is_ok() && !result.cases.is_empty()).then(|| vec![whole]);
        }
        let has_failed_case = cases.iter().any(|(_, case)| case.status == Some(Status::Failed));
        let is_explained = result.outcome.is_ok()
            || (result.outcome == Outcome::Failed && result.failure.is_none() && has_failed_case);
        let case = |&(part, case): &(usize, &CaseRun)| {
            let mut parts = self.works.with_uses([part]);
            let (own, mut shared): (BTreeSet<_>, BTreeSet<_>) =
                parts.iter().partition(|&&it| self.case_counts[it] == 1);
            shared.extend(for_all);
            parts.extend(self.memories.borrowed(&own, &shared));
            let gap = parts.iter().find_map(|&part| self.works.parts[part].gap);
            gap.inspect(|gap| {
                base::log::note(|| format!("{} in {} has no trace. It {gap}", case.id, result.path))
            });
            let is_whole = gap.is_none() && case.status.is_some_and(|status| status != Status::Failed);
            let (works, is_skipped) =
                (is_whole.then(|| parts.into_iter().collect()), case.status == Some(Status::Skipped));
            CaseTrace { id: case.id.clone(), works, is_skipped, tests: 1, ms: case.ms }
        };
        let mut traces: Vec<_> = cases.iter().map(case).collect();
        traces.sort_by(|a, b| a.id.cmp(&b.id));
        // A case that ran twice may have done different things.
        traces.dedup_by(|later, first| (later.id == first.id).then(|| first.works = None).is_some());
        (is_explained && !traces.is_empty()).then_some(traces)
    }
}

fn reachable(starts: impl IntoIterator<Item = usize>, next: impl Fn(usize) -> Vec<usize>) -> BTreeSet<usize> {
    let (mut pending, mut all) = (Vec::from_iter(starts), BTreeSet::new());
    while let Some(one) = pending.pop() {
        if all.insert(one) {
            pending.extend(next(one));
        }
    }
    all
}
