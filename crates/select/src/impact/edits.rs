//! Compares the two versions of each edited file, and finds where the walk to the tests starts. Start at
//! [`Edits::starts`].
//!
//! A file whose meaning changed starts the walk as a whole. Otherwise only some links are taken: those that
//! read its text, and for a manifest or lockfile those to the parts that differ.

use base::disk::Cache;
use base::error::Warning;
use base::git::Entry;
use base::text;
use foldhash::HashMap;

use super::Change;
use super::closures::Details;
use super::contents::{Contents, List};
use crate::graph::{Follow, Graph, Kind, Link, NodeId, Reads, Walk};
use crate::scan::packages::{Audience, Outline, Part, Piece, Role};
use crate::scan::{Detail, Read};

/// Where a walk starts.
#[derive(Default)]
pub struct Starts {
    /// The files that count as changed for all their users.
    pub files: Vec<NodeId>,
    /// The links to changed files that count for that link's user only.
    pub links: Vec<Link>,
    /// The manifests and lockfiles that could not be read in parts.
    pub warnings: Vec<Warning>,
    /// What changed in a file, for one user or for all.
    notes: HashMap<(Option<NodeId>, NodeId), String>,
}

impl Starts {
    /// Starts at each of `files` that `graph` has.
    pub fn of_whole_files(graph: &Graph, files: &[String]) -> Self {
        Self { files: files.iter().flat_map(|file| graph.find_files(file)).collect(), ..Self::default() }
    }

    /// What changed in the file that the first `link` of a chain leads to, if that is less than the whole.
    pub fn what_changed(&self, link: Link) -> Option<&str> {
        let of_user = |user| self.notes.get(&(user, link.to));
        of_user(Some(link.from)).or_else(|| of_user(None)).map(String::as_str)
    }

    fn add_link(&mut self, link: Link, note: String) {
        self.links.push(link);
        self.notes.entry((Some(link.from), link.to)).or_insert(note);
    }

    fn add_text_readers(&mut self, graph: &Graph, file: NodeId) {
        self.links.extend(graph.users(file).filter(|&link| graph.relation(link).reads == Reads::Text));
    }
}

/// The old and new version of each edited file.
pub struct Edits<'c> {
    versions: HashMap<&'c str, (&'c Entry, &'c Entry)>,
    contents: Contents,
}

impl<'c> Edits<'c> {
    /// Reads both versions of the files that `change` edits.
    pub fn of(change: &'c Change, read: Read, cache: &Cache) -> Self {
        let pairs = change.edited.iter().filter_map(|old| Some((old, change.tree.get(&old.path)?)));
        // A file that is listed and equal has a third version in the index.
        let pairs = pairs.filter(|(old, new)| old.mode == new.mode && old.id != new.id);
        let versions: HashMap<_, _> = pairs.map(|(old, new)| (&*old.path, (old, new))).collect();
        let contents = Contents::of(versions.values().flat_map(|&(old, new)| [old, new]), read, cache);
        Self { versions, contents }
    }

    /// Where the walk starts for the `changed` files.
    pub fn starts(&self, graph: &Graph, changed: &[String]) -> Starts {
        let (mut starts, parts) = (Starts::default(), std::cell::LazyCell::new(|| Part::all_in(graph)));
        let mut hidden_edits = Vec::new();
        for path in changed {
            let Some((&(old, new), file)) = self.versions.get(&**path).zip(graph.find(path)) else {
                starts.files.extend(graph.find_files(path));
                continue;
            };
            match (self.contents.outline(old), self.contents.outline(new), self.detail_needed(old, new)) {
                (Some(Ok(old)), Some(Ok(new)), _) if let Some(list) = List::at(path, &parts) => {
                    ListEdit { graph, file, list, old, new }.add_to(&mut starts);
                }
                (_, Some(Err(cause)), _) | (Some(Err(cause)), ..) => {
                    let message = format!(
                        "Could not compare the two versions of {path}, since {cause}. It counts as changed for all \
                         the tests that it governs."
                    );
                    starts.warnings.push(Warning::new("DEPENDENCIES_UNREAD", message));
                    starts.files.push(file);
                }
                (.., Detail::Code) => starts.files.push(file),
                (.., detail) => {
                    starts.add_text_readers(graph, file);
                    hidden_edits.push((detail, file));
                }
            }
        }
        add_close_readers(graph, &hidden_edits, &mut starts);
        starts
    }

    /// The edited files from which no walk would start.
    pub fn idle(&self, graph: &Graph) -> Vec<String> {
        let may_be_idle = |(old, new): &(&Entry, &Entry)| {
            self.contents.outline(new).is_some() || self.detail_needed(old, new) != Detail::Code
        };
        let paths =
            self.versions.iter().filter(|(_, pair)| may_be_idle(pair)).map(|(&path, _)| path.to_owned());
        let is_idle = |path: &String| {
            let Starts { files, links, .. } = self.starts(graph, std::slice::from_ref(path));
            let walk = Walk::with_first_links(graph, &files, &links, Follow::All);
            files.is_empty() && graph.tests().all(|test| walk.depth(test).is_none())
        };
        paths.filter(is_idle).collect()
    }

    /// The least that a test must see of a file to tell its two versions apart.
    fn detail_needed(&self, old: &Entry, new: &Entry) -> Detail {
        match self.contents.meaning(old).zip(self.contents.meaning(new)) {
            Some((old, new)) if old == new => Detail::Source,
            Some((old, new)) if old.code == new.code => Detail::Docstrings,
            _ => Detail::Code,
        }
    }
}

/// Adds the tests that depend on a file of `edits`, and that see the detail which it takes to notice the edit.
fn add_close_readers(graph: &Graph, edits: &[(Detail, NodeId)], starts: &mut Starts) {
    let details = std::cell::LazyCell::new(|| Details::new(graph));
    for (needed, what) in
        [(Detail::Docstrings, "only docstrings"), (Detail::Source, "only comments or formatting")]
    {
        let files: Vec<_> =
            edits.iter().filter(|(detail, _)| *detail == needed).map(|&(_, file)| file).collect();
        if files.is_empty() {
            continue;
        }
        starts.notes.extend(files.iter().map(|&file| ((None, file), what.to_owned())));
        let walk = Walk::new(graph, &files, Follow::All);
        for (test, _) in walk.reached().filter(|&(node, _)| graph.kind(node) == Kind::Test) {
            let Some((_, mark)) = details.cause(test).filter(|(detail, _)| *detail >= needed) else {
                continue;
            };
            let Some(first) = walk.chain(test).first().copied() else {
                starts.files.push(test);
                continue;
            };
            let link = Link { from: test, to: first.to, relation: mark.relation, line: 0 };
            let reader = graph.name(mark.from);
            starts.add_link(
                link,
                if mark.from == test { what.into() } else { format!("{what}, which {reader} may see") },
            );
        }
    }
}

/// The two versions of one manifest or lockfile.
struct ListEdit<'e> {
    graph: &'e Graph<'e>,
    file: NodeId,
    list: List<'e>,
    old: &'e Outline,
    new: &'e Outline,
}

impl ListEdit<'_> {
    fn add_to(&self, starts: &mut Starts) {
        let Self { graph, file, ref list, old, new } = *self;
        let (users_of_strays, mut strays) = list.strays(new);
        let known = std::cell::LazyCell::new(|| old.package_hashes());
        strays.retain(|(_, hash)| !known.contains(hash));
        let strays: Vec<_> = strays.into_iter().map(|(name, _)| name).collect();
        let changed_for = |audience| {
            let keys = new.keys_unlike(old, audience);
            let noun =
                if matches!(audience, Audience::Types | Audience::OtherPackages) { "entry" } else { "key" };
            listed(noun, &keys).or_else(|| listed("package", &strays).filter(|_| audience == users_of_strays))
        };

        let for_all = changed_for(Audience::All).or_else(|| listed("removed package", &self.lost()));
        if for_all.is_some() || !list.is_narrowed {
            starts.files.push(file);
        }
        starts.notes.extend(for_all.map(|note| ((None, file), note)));
        starts.add_text_readers(graph, file);
        for (part, folder, piece) in list.parts() {
            let note = match piece {
                Piece::Key(name) => {
                    listed("key", &[name]).filter(|_| old.hash_of_key(name) != new.hash_of_key(name))
                }
                Piece::Keys(audience) => changed_for(*audience),
                Piece::Package(name)
                    if old.hash_of_package(folder, name) == new.hash_of_package(folder, name) =>
                {
                    None
                }
                Piece::Package(name) => Some(match new.first_new_behind(old, folder, name) {
                    Some(inner) if inner != name => format!("the package {inner}, which {name} needs"),
                    _ => format!("the package {name}"),
                }),
            };
            if let Some(note) = note {
                // The graph's first relation is certain, and this link adds no doubt.
                starts.add_link(Link { from: part, to: file, relation: 0, line: 0 }, note);
            }
        }
    }

    /// Whether any test reaches a tool of which `plugin` may be a plugin.
    fn has_used_tool_for(&self, plugin: &str) -> bool {
        let is_tool =
            |piece: &Piece| matches!(piece, Piece::Package(tool) if tool != plugin && plugin.contains(tool));
        let tools: Vec<_> =
            self.list.parts().filter(|(.., piece)| is_tool(piece)).map(|(node, ..)| node).collect();
        let walk = Walk::new(self.graph, &tools, Follow::All);
        self.graph.tests().any(|test| walk.depth(test).is_some())
    }

    /// The removed dependencies for which the graph cannot tell who used them.
    fn lost(&self) -> Vec<&str> {
        let is_kept = |name: &str| self.new.declared.packages.iter().any(|(kept, _)| kept == name);
        let is_imported =
            |name: &str| self.list.parts().any(|(.., it)| matches!(it, Piece::Package(it) if it == name));
        let is_lost = |(name, role): &&(String, Role)| match role {
            _ if is_kept(name) => false,
            Role::Tool => self.has_used_tool_for(name),
            Role::Library | Role::ForTests => !is_imported(name),
            Role::Toolchain | Role::Builder => true,
        };
        self.old.declared.packages.iter().filter(is_lost).map(|(name, _)| &**name).collect()
    }
}

/// Says `the key a` or `the keys a and b`, or nothing if there are no `names`.
fn listed(noun: &str, names: &[&str]) -> Option<String> {
    let noun = match (noun, names.len()) {
        (_, 0) => return None,
        (_, 1) => noun.to_owned(),
        ("entry", _) => "entries".into(),
        _ => format!("{noun}s"),
    };
    Some(format!("the {noun} {}", text::some_of(names)))
}
