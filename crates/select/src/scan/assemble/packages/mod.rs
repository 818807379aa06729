//! Links code to the [`Part`]s of manifests and lockfiles that it uses. Start at [`add`].
//!
//! All code already depends on those files as a whole, through `configs`. These links tell who is affected when
//! only one package or a few keys have changed. `declarations` finds the package for a name, and `unseen`
//! links the uses that no import shows.

mod declarations;
mod unseen;

use base::path;
use foldhash::{HashMap, HashSet};

use self::declarations::{Declarations, Home, Package};
use super::{Assembly, configs, readers};
use crate::conventions::{self, Governs, Language};
use crate::graph::{NodeId, RelationId};
use crate::scan::packages::{Audience, Part, Piece, Role};
use crate::scan::{FileId, Interest, Mention, Unknown, Via, js};

/// A script with one of these words checks types, and fails on an error.
const TYPE_CHECKERS: [&str; 4] = ["tsc", "tsgo", "vue-tsc", "ts-node"];

/// Adds a node for each declared package and for each set of keys that is used, and links their users.
pub fn add(assembly: &mut Assembly) {
    let declarations = Declarations::new(assembly.sources, assembly.links);
    let (uses, reads) =
        (assembly.graph.relation("uses a package from"), assembly.graph.relation("reads keys of"));
    let mut linker = Linker {
        assembly,
        declarations: &declarations,
        uses,
        reads,
        packages: HashMap::default(),
        keys: HashMap::default(),
        used: HashSet::default(),
    };
    for file in linker.assembly.sources.files() {
        linker.link_file(file);
    }
    declarations.homes().for_each(|home| linker.link_scripts(home));
    declarations.homes().for_each(|home| linker.link_declared(home));
}

struct Linker<'l, 'a> {
    assembly: &'l mut Assembly<'a>,
    declarations: &'l Declarations<'a>,
    uses: RelationId,
    reads: RelationId,
    packages: HashMap<(Home<'a>, &'a str), NodeId>,
    keys: HashMap<(Home<'a>, Audience), NodeId>,
    /// The packages that some file or script is known to use.
    used: HashSet<(Home<'a>, &'a str)>,
}

impl<'a> Linker<'_, 'a> {
    fn link_file(&mut self, file: FileId) {
        let links = &self.assembly.links[file as usize];
        for (manifest, key, line) in &links.keys {
            let home = (path::parent(self.assembly.path(*manifest)), Language::JavaScript);
            let node = self.assembly.group(&part(home, Piece::Key(key.clone())).group(), []);
            self.assembly.link(file, node, self.reads, *line);
        }
        // The packages in a shell script, or in a config that is not code, are npm's.
        let language = links.language.filter(|&language| language != Language::Shell);
        let language = language.or((!links.packages.is_empty()).then_some(Language::JavaScript));
        let Some(home) = language.and_then(|language| self.home_of(self.assembly.path(file), language))
        else {
            return;
        };
        for (name, mention, line) in &links.packages {
            self.link_mention(file, home, name, *mention, *line);
        }
        let has = |interest| links.interests.contains(&interest);
        if has(Interest::AnyPackage) || !links.unknowns.is_empty() {
            self.link_to_any(file, home, 0);
        }
        // A file that is missing may be generated, as `_version.py` is from the version.
        let is_generated = links.unknowns.iter().any(|(it, _)| matches!(it, Unknown::Missing(_)));
        for (is_read, audience) in [
            (has(Interest::Version) || has(Interest::Metadata) || is_generated, Audience::Version),
            (has(Interest::Metadata), Audience::Metadata),
            (has(Interest::Scripts), Audience::Scripts),
            (readers::checks_types(self.assembly, file), Audience::Types),
        ] {
            if is_read {
                self.link_to_keys(file, home, audience);
            }
        }
        // Python asks for a version by name, which may be that of any project in the workspace.
        if home.1 == Language::Python && has(Interest::Version) {
            for other in self.declarations.homes().filter(|other| other.1 == Language::Python) {
                self.link_to_keys(file, other, Audience::Version);
            }
        }
        if home.1 == Language::JavaScript {
            self.link_builds(file);
        }
    }

    fn link_mention(&mut self, file: FileId, home: Home<'a>, name: &'a str, mention: Mention, line: u32) {
        let found = self.declarations.imported(home, name);
        if found.is_empty() && mention == Mention::Imported {
            // The lockfile may have it under this name. If not, it comes with one of the declared packages.
            let node = self.package(home, name);
            self.assembly.link(file, node, self.uses, line);
            self.link_to_any(file, home, line);
        }
        // A manifest may have the settings of a tool that is installed another way.
        if found.is_empty() && home.1 == Language::Python && conventions::tool_run_by(name).is_some() {
            let node = self.package(home, name);
            self.assembly.link(file, node, self.uses, line);
        }
        let is_config =
            !found.is_empty() && conventions::governs(path::name(self.assembly.path(file))).is_some();
        for package in found {
            // A string may equal a package's name by chance, and then says nothing of who else loads it.
            if mention != Mention::Named {
                self.used.insert((package.home, package.name));
            }
            // A config names a linter to leave its files out, or by chance.
            let is_idle = mention == Mention::Named && package.role == Role::Tool && is_config;
            if mention != Mention::Erased && !is_idle {
                let node = self.package(package.home, package.name);
                self.assembly.link(file, node, self.uses, line);
            }
            // In these languages, the importer's manifest also decides what a sibling project gets.
            if mention == Mention::Local && matches!(home.1, Language::Python | Language::Go) {
                self.link_to_any(file, home, line);
            }
        }
    }

    /// Links `file` to the build of each package whose output it loads.
    fn link_builds(&mut self, file: FileId) {
        let (sources, links) = (self.assembly.sources, &self.assembly.links[file as usize]);
        let sources_of_output = links.files.iter().filter(|(_, via, _)| *via == Via::BuiltFrom);
        let bundles = links.unknowns.iter().filter_map(|(unknown, _)| match unknown {
            Unknown::Unresolved { folder, .. } => Some(&**folder),
            _ => None,
        });
        let folders = sources_of_output
            .map(|&(source, ..)| path::parent(sources.path(source)))
            .chain(links.outputs.iter().map(|output| path::parent(&output.path)))
            .chain(bundles);
        for folder in folders {
            if let Some(home) = self.declarations.around((folder, Language::JavaScript)).next() {
                self.link_to_keys(file, home, Audience::Build);
            }
        }
    }

    /// Links the packages that the scripts and settings of `home` name.
    fn link_scripts(&mut self, home: Home<'a>) {
        let rules = &self.assembly.sources.settings.runners;
        let of_rule = |rule: &'a base::config::RunnerRule| {
            let build = rule.build.as_ref().and_then(base::config::OrFalse::value);
            let variables = rule.env.iter().flat_map(|env| env.values());
            rule.command.iter().chain(build).chain(rule.args.iter().flatten()).chain(variables)
        };
        let commands: Vec<_> =
            rules.iter().flat_map(of_rule).flat_map(|line| js::npm_names_in(line)).collect();
        let words = self.declarations.words(home).iter().copied();
        for (word, audience) in words.chain(commands.iter().map(|&word| (word, Audience::All))) {
            let user = self.keys(home, audience);
            for package in self.declarations.named(home, word) {
                self.used.insert((package.home, package.name));
                // A script may name a linter, whose verdict is not that of any test.
                if package.role != Role::Tool || commands.contains(&word) {
                    self.link_to_package(
                        user,
                        package,
                        "a script or setting for these tests names this package",
                    );
                }
                if package.role == Role::Builder {
                    self.link_to_keys(user, home, Audience::Build);
                }
            }
            if TYPE_CHECKERS.contains(&word) {
                self.link_to_keys(user, home, Audience::Types);
            }
        }
        if commands.iter().any(|word| matches!(*word, "npm" | "pnpm" | "yarn" | "bun" | "turbo" | "nx")) {
            let all = self.keys(home, Audience::All);
            self.link_to_keys(all, home, Audience::Scripts);
        }
    }

    /// The nearest home of `language` above the file at `path`.
    fn home_of(&self, path: &'a str, language: Language) -> Option<Home<'a>> {
        self.declarations.around((path::parent(path), language)).next()
    }

    fn link_to_package(&mut self, user: NodeId, package: Package<'a>, reason: &str) {
        let (node, relation) = (self.package(package.home, package.name), self.assembly.doubt(reason));
        self.assembly.link(user, node, relation, 0);
    }

    fn link_to_keys(&mut self, user: NodeId, home: Home<'a>, audience: Audience) {
        let keys = self.keys(home, audience);
        self.assembly.link(user, keys, self.reads, 0);
    }

    /// Links `file` to every package that it could load. A tool only counts for code that names it.
    fn link_to_any(&mut self, file: FileId, home: Home<'a>, line: u32) {
        let known = self.assembly.graph.nodes().len();
        let any = self.assembly.group(&format!("any package of {home:?}"), []);
        if self.assembly.graph.nodes().len() > known {
            let around = self.declarations.around(home).flat_map(|above| self.declarations.packages(above));
            for package in around.filter(|package| package.role != Role::Tool) {
                let node = self.package(package.home, package.name);
                self.assembly.link(any, node, self.assembly.contains, 0);
            }
        }
        let relation = self.assembly.doubt("it loads a package that cannot be told from its code");
        self.assembly.link(file, any, relation, line);
    }

    fn package(&mut self, home: Home<'a>, name: &'a str) -> NodeId {
        let node = || self.assembly.group(&part(home, Piece::Package(name.into())).group(), []);
        *self.packages.entry((home, name)).or_insert_with(node)
    }

    /// The node that `audience` depends on in `home`.
    fn keys(&mut self, home: Home<'a>, audience: Audience) -> NodeId {
        if let Some(&node) = self.keys.get(&(home, audience)) {
            return node;
        }
        let name = match audience {
            Audience::All => configs::group_name(home.0, home.1, Governs::Code),
            _ => part(home, Piece::Keys(audience)).group(),
        };
        let node = self.assembly.group(&name, []);
        self.keys.insert((home, audience), node);
        if audience == Audience::Build {
            // A build may fail on a type error.
            self.link_to_keys(node, home, Audience::Types);
            let around = self.declarations.around(home).flat_map(|above| self.declarations.packages(above));
            for &package in around.filter(|package| package.role == Role::Builder) {
                self.link_to_package(node, package, "this package builds what these tests load");
            }
        }
        node
    }
}

fn part((folder, language): Home, piece: Piece) -> Part {
    Part { language, folder: folder.to_owned(), piece }
}
