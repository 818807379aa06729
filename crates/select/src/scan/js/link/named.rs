//! Links a file to the files that it names by path or starts as a child process, instead of importing them.

use base::path;

use super::{Folder, Linker, Role};
use crate::conventions::{self, Language};
use crate::scan::js::builders::is_bundler;
use crate::scan::js::data::upward;
use crate::scan::js::resolve::{Found, Manifest, is_output_name, is_relative};
use crate::scan::js::runners::{self, is_among};
use crate::scan::js::syntax::{ANCHOR, CWD, Command, Facts, GAP, SCRIPTS};
use crate::scan::{Base, FileId, Links, Output, PathLiteral, Unknown, Via, tool_users};

const RUNTIMES: &str = "node tsx ts-node bun deno";
const PACKAGE_MANAGERS: &str = "npm npx pnpm yarn bun bunx";

impl Linker<'_> {
    /// Adds the links for the paths and commands in `facts`. A config or a script that runs before the tests
    /// keeps only some of them, depending on its `role`.
    pub(super) fn link_named(
        &self,
        folder: &Folder,
        file: FileId,
        role: Role,
        facts: &Facts,
        links: &mut Links,
    ) {
        if role == Role::Code {
            links.folders = facts.folders.resolve(self.sources, file, &facts.words, &facts.paths);
            self.link_all_named(folder, file, facts, links);
            let tool = path::stem(self.sources.path(file)).strip_suffix(".config");
            if tool.is_some_and(is_bundler) {
                links.take_paths_as_compiled();
            }
            return;
        }
        let mut named = Links::default();
        self.link_all_named(folder, file, facts, &mut named);
        let sets =
            named.sets.iter().flat_map(|(files, via, line)| files.iter().map(|&file| (file, *via, *line)));
        for (target, via, line) in named.files.iter().copied().chain(sets) {
            let is_data = Language::of(self.sources.path(target)) != Some(Language::JavaScript);
            let is_used = match role {
                Role::RunnerConfig => is_data && via != Via::Pattern,
                Role::Preparation => is_data || via == Via::Process,
                _ => via != Via::Pattern,
            };
            if is_used {
                links.to(target, via, line);
            }
        }
    }

    fn link_all_named(&self, folder: &Folder, file: FileId, facts: &Facts, links: &mut Links) {
        for command in &facts.commands {
            self.link_command(folder, command, links);
        }
        for literal in &facts.paths {
            literal.link(self.sources, file, links);
            self.link_as_module(folder, literal, links);
        }
        if let Some(line) = facts
            .reads_bin
            .filter(|_| !facts.commands.is_empty() || conventions::is_in_test_folder(self.sources.path(file)))
            && let Some(package) = self.resolver.packages().at(folder.package)
        {
            self.link_bins(&package, None, line, links);
        }
    }

    /// Workers and scripts are named as modules are: without an extension, or by their build output.
    fn link_as_module(&self, folder: &Folder, literal: &PathLiteral, links: &mut Links) {
        let pattern = &literal.pattern;
        if let Some(in_source) = in_source(literal) {
            return in_source.link_from(self.sources, &format!("{}/_", folder.path), links);
        }
        let is_script = SCRIPTS.contains(&path::extension(pattern));
        let is_likely =
            literal.base != Base::Guess || is_relative(pattern) || (is_script && pattern.contains('/'));
        if !is_likely || pattern.contains('*') || matches!(path::name(pattern), "" | "." | "..") {
            return;
        }
        let starts = if literal.base == Base::Here {
            vec![folder.path.as_str()]
        } else {
            vec![&folder.path, folder.package]
        };
        for path in starts.into_iter().filter_map(|start| path::join(start, pattern)) {
            if self.sources.find(&path).is_none() && !self.sources.is_folder(&path) {
                // Only a string that is certainly a path may refer to a whole bundle.
                self.link_module(
                    &path,
                    is_script && literal.base == Base::Here,
                    Via::Path,
                    literal.line,
                    links,
                );
            }
        }
    }

    /// Links to the module at `path` or to its source, and returns whether anything was linked. With
    /// `may_be_bundle`, build output whose source is unknown depends on its whole package.
    fn link_module(&self, path: &str, may_be_bundle: bool, via: Via, line: u32, links: &mut Links) -> bool {
        let mut found = Found::default();
        let is_found = self.resolver.add_path(path, false, &mut found);
        for (target, how) in found.files.iter().copied().chain(self.builders_of(&found)) {
            links.to(target, if how == Via::Import { via } else { how }, line);
            // A build may keep the comments of its source.
            links.to_all((how == Via::BuiltFrom && via == Via::Path).then_some(target), via, line);
        }
        let outputs = found.outputs.iter().filter(|path| self.resolver.is_output(path));
        let is_optional = via != Via::Process || !may_be_bundle;
        links.to_outputs(outputs.map(|path| Output { path: path.clone(), is_compiled: true, is_optional }));
        let bundle =
            found.absent.iter().find(|path| may_be_bundle && !is_found && self.resolver.is_output(path));
        if let Some(bundle) = bundle {
            let folder = self.resolver.package_folder(bundle).to_owned();
            links.to_unknown(Unknown::Unresolved { specifier: bundle.clone(), folder }, line);
        }
        is_found || bundle.is_some()
    }

    fn link_command(&self, folder: &Folder, Command { words, line }: &Command, links: &mut Links) {
        let Some(program) = words.first().map(|word| path::name(word)) else { return };
        let operands =
            || words.iter().skip(1).filter(|word| !word.starts_with('-') && !is_among(word, "run exec"));
        let mut has_script = false;
        for (at, word) in words.iter().enumerate() {
            let is_script = at > 0 && is_among(program, RUNTIMES) && !has_script;
            has_script |= self.link_word(folder, word, is_script, *line, links) && is_script;
        }
        if is_among(program, RUNTIMES) && !has_script && operands().any(|word| word.contains(GAP)) {
            links.to_unknown(Unknown::ComputedScript, *line);
        }
        let name = if is_among(program, PACKAGE_MANAGERS) {
            operands().next().map_or("", String::as_str)
        } else {
            program
        };
        if name.is_empty() || name.contains(GAP) || is_among(name, RUNTIMES) {
            return;
        }
        tool_users::link(self.sources, &folder.path, name, *line, links);
        for package in self.resolver.packages().all() {
            self.link_bins(&package, Some(name), *line, links);
        }
        if let Some(package) = self.resolver.packages().at(folder.package).filter(|_| name != program) {
            let steps = runners::steps(&package.json["scripts"], name);
            links.to_all(runners::files_run_by(&self.resolver, package.folder, &steps), Via::Process, *line);
            for step in &steps {
                tool_users::link(self.sources, &folder.path, step.program(), *line, links);
            }
        }
    }

    /// Links to the file that a word of a command names. `is_script` says that a runtime is given it to run.
    fn link_word(&self, folder: &Folder, word: &str, is_script: bool, line: u32, links: &mut Links) -> bool {
        let word = word.rsplit('=').next().unwrap_or_default();
        if word.starts_with(['-', '/']) || word.contains(GAP) || (!is_script && !word.contains(['.', '/'])) {
            return false;
        }
        let (rest, reach) =
            word.strip_prefix(ANCHOR).map_or((word.trim_start_matches(CWD), usize::MAX), |rest| (rest, 1));
        let mut is_found = false;
        for path in upward(&folder.path).take(reach).filter_map(|start| path::join(start, rest)) {
            if is_script || !self.sources.is_folder(&path) {
                is_found |= self.link_module(&path, is_script, Via::Process, line, links);
            }
        }
        is_found
    }

    /// Links to the package's command called `name`, or to all of them.
    fn link_bins(&self, package: &Manifest, name: Option<&str>, line: u32, links: &mut Links) {
        for (_, file) in package.bins().into_iter().filter(|(bin, _)| name.is_none_or(|name| name == *bin)) {
            if let Some(path) = path::join(package.folder, file) {
                self.link_module(&path, true, Via::Process, line, links);
            }
        }
    }
}

/// Turns a pattern for build output, such as `dist/**/*.entity.js`, into a pattern for its source.
fn in_source(literal: &PathLiteral) -> Option<PathLiteral> {
    let (top, rest) = literal.pattern.trim_start_matches("./").split_once('/')?;
    let stem =
        rest.strip_suffix(".js").or_else(|| rest.strip_suffix('*')).filter(|stem| stem.contains('*'))?;
    let pattern = format!("src/{stem}.ts");
    (is_output_name(top) && top != "lib").then_some(PathLiteral { pattern, ..*literal })
}
