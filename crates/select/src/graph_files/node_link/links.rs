//! Reads the links of a node-link file, and collapses links between symbols to links between their files.
//! Start at [`Links::read`].

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt};

use super::ids::Fingerprint;
use super::nodes::Nodes;
use crate::graph_files::draft::{DEPENDS_ON, Draft, Link, is_import};
use crate::graph_files::json::{Fault, Field, Reader, Row, column};
use crate::graph_files::names::Names;

const KEYS: [&str; 9] = [
    "source",
    "target",
    "relation",
    "source_file",
    "source_location",
    "_src",
    "_tgt",
    "type_only",
    "reverse_import",
];

/// For each pair of files, the index of its link and whether that link is an import.
type Seen = HashMap<(u32, u32), (usize, bool)>;

/// The links of a whole JSON array, or of one run of its records.
#[derive(Default)]
pub struct Links {
    between_files: Vec<Link>,
    /// Links from a node that has no file, each with the file where the use was seen.
    without_source_file: Vec<(String, Link)>,
    relations: Names,
    /// How many records have both ends.
    pub complete: usize,
    /// How many records lack an end, or name one that is not a listed node.
    pub dangling: usize,
    /// How many records state a relation.
    pub with_relation: usize,
}

impl Links {
    /// Reads the array at `at`. Returns the links and the offset of the array's end.
    pub fn read(
        reader: &mut Reader,
        at: usize,
        nodes: &Nodes,
        type_imports: bool,
    ) -> Result<(Self, usize), Fault> {
        let mut all = Self::default();
        let digest = |records: &[Row<{ KEYS.len() }>]| Self::of(records, nodes, type_imports);
        let end = reader.rows(at, |key: &[u8]| column(KEYS, key), digest, |run| all.merge(run))?;
        Ok((all, end))
    }

    /// These links, and then those of `later`.
    pub fn and(mut self, later: Self) -> Self {
        self.merge(later);
        self
    }

    /// `draft` with these links. It must hold the files of the nodes that they were read against.
    pub fn into_draft(self, draft: Draft) -> Draft {
        let mut draft = Draft { links: self.between_files, relations: self.relations, ..draft };
        for (file, link) in self.without_source_file {
            draft.links.push(Link { from: draft.files.intern(&file), ..link });
        }
        draft
    }

    fn of(records: &[Row<{ KEYS.len() }>], nodes: &Nodes, type_imports: bool) -> Self {
        let count = records.len();
        let mut complete = Vec::with_capacity(count);
        for row in records {
            if let Some(ends) = ends_of(row) {
                for id in ends {
                    nodes.ids.prefetch(id);
                }
                complete.push((row, ends));
            }
        }

        let mut links =
            Self { complete: complete.len(), dangling: count - complete.len(), ..Self::default() };
        let mut seen = HashMap::with_capacity(count);
        for (row, [source, target]) in complete {
            let (record, source, target) = (Record::of(row), nodes.ids.get(source), nodes.ids.get(target));
            links.dangling += usize::from(source.is_none() || target.is_none());
            links.with_relation += usize::from(record.relation.is_some());
            let sources = source.as_ref().map_or(&[][..], |home| nodes.files_at(home));
            let targets = target.as_ref().map_or(&[][..], |home| nodes.files_at(home));
            let relation = record.relation.unwrap_or(DEPENDS_ON);
            // Most links stay within one file.
            if matches!((sources, targets), ([from], [to]) if from == to) || is_prose(relation) {
                continue;
            }
            let runs_forward = type_imports || !record.is_type_only;
            for &to in targets {
                for &from in sources.iter().filter(|&&from| from != to) {
                    if runs_forward {
                        links.keep(&mut seen, (from, to), relation, || record.line_in(nodes.files.get(from)));
                    }
                    if record.is_cycle {
                        links.keep(&mut seen, (to, from), "imports", || 0);
                    }
                }
                if sources.is_empty()
                    && runs_forward
                    && let Some(file) = record.file.filter(|file| !file.is_empty())
                {
                    let (relation, line) = (links.relations.intern(relation), record.line_in(file));
                    links.without_source_file.push((file.to_owned(), Link { from: to, to, relation, line }));
                }
            }
        }
        links
    }

    /// Keeps the first import between two files, or else their first link.
    #[inline]
    fn keep(&mut self, seen: &mut Seen, (from, to): (u32, u32), relation: &str, line: impl FnOnce() -> u32) {
        let link = || Link { from, to, relation: self.relations.intern(relation), line: line() };
        match seen.entry((from, to)) {
            Entry::Vacant(pair) => {
                pair.insert((self.between_files.len(), is_import(relation)));
                self.between_files.push(link());
            }
            Entry::Occupied(pair) => {
                if let (index, has_import @ false) = pair.into_mut()
                    && is_import(relation)
                {
                    (self.between_files[*index], *has_import) = (link(), true);
                }
            }
        }
    }

    fn merge(&mut self, mut run: Self) {
        run.renumber(&mut self.relations);
        self.between_files.append(&mut run.between_files);
        self.without_source_file.append(&mut run.without_source_file);
        self.complete += run.complete;
        self.dangling += run.dangling;
        self.with_relation += run.with_relation;
    }

    /// Gives each link the number that its relation has in `relations`.
    fn renumber(&mut self, relations: &mut Names) {
        let numbers: Vec<u32> = self.relations.iter().map(|relation| relations.intern(relation)).collect();
        for link in
            self.between_files.iter_mut().chain(self.without_source_file.iter_mut().map(|(_, link)| link))
        {
            link.relation = numbers[link.relation as usize];
        }
    }
}

/// Whether a relation is known to be about text. Any other counts as a dependency, since new ones keep
/// appearing.
fn is_prose(relation: &str) -> bool {
    matches!(relation, "rationale_for" | "cites" | "semantically_similar_to" | "conceptually_related_to")
}

/// The ids of a link's source and target, if it has both.
#[inline]
fn ends_of(
    &[source, target, .., true_source, true_target, _, _]: &Row<{ KEYS.len() }>,
) -> Option<[Fingerprint; 2]> {
    let has_true_ends = !true_source.is_empty() && !true_target.is_empty();
    let [source, target] = if has_true_ends { [true_source, true_target] } else { [source, target] };
    Some([Fingerprint::of(&source.identity()?), Fingerprint::of(&target.identity()?)])
}

/// What a link says besides its ends.
struct Record<'a> {
    relation: Option<&'a str>,
    file: Option<&'a str>,
    location: Option<&'a str>,
    is_type_only: bool,
    /// Whether the target imports the source as well.
    is_cycle: bool,
}

impl<'a> Record<'a> {
    #[inline]
    fn of(
        &[_, _, relation, file, location, _, _, type_only, reverse_import]: &Row<'a, { KEYS.len() }>,
    ) -> Self {
        let [relation, file, location] = [relation, file, location].map(Field::as_str);
        Self {
            relation,
            file,
            location,
            is_type_only: type_only.is_true(),
            is_cycle: reverse_import.is_true(),
        }
    }

    /// The line of the use, from `L12` or `L12-L20`, unless it was seen in another file.
    fn line_in(&self, file: &str) -> u32 {
        let location = self.location.filter(|_| self.file.is_none_or(|seen_in| seen_in == file));
        let mut numbers =
            location.unwrap_or_default().trim_start_matches('L').split(|c: char| !c.is_ascii_digit());
        numbers.next().and_then(|line| line.parse().ok()).unwrap_or(0)
    }
}
