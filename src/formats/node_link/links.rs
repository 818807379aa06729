//! Links between symbols, collapsed to links between their files.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt};

use super::nodes::Nodes;
use crate::formats::draft::{DEPENDS_ON, Draft, Link, is_import};
use crate::formats::json::{Fault, Items, Reader, Value};
use crate::formats::names::Names;

/// The links of a list, or of one run of it.
#[derive(Default)]
pub struct Links {
    between_files: Vec<Link>,
    /// Links from a node that has no file, each with the file where the use was seen.
    homeless: Vec<(String, Link)>,
    relations: Names,
    /// How many records have both ends.
    pub complete: usize,
    /// How many records lack an end, or name one that is no node.
    pub dangling: usize,
    /// How many records state a relation.
    pub with_relation: usize,
}

impl Links {
    /// Reads the array at `at`, and gives its end too.
    pub fn read(
        reader: &mut Reader,
        at: usize,
        nodes: &Nodes,
        type_imports: bool,
    ) -> Result<(Self, usize), Fault> {
        let mut all = Self::default();
        let end =
            reader.records(at, |records| Self::of(records, nodes, type_imports), |run| all.merge(run))?;
        Ok((all, end))
    }

    /// `draft` must hold the files of the nodes that these links were read against.
    pub fn add_to(mut self, draft: &mut Draft) {
        self.renumber(&mut draft.relations);
        draft.links.append(&mut self.between_files);
        for (file, link) in self.homeless {
            draft.links.push(Link { from: draft.files.intern(&file), ..link });
        }
    }

    fn of(records: Items, nodes: &Nodes, type_imports: bool) -> Self {
        let mut links = Self::default();
        let mut seen = HashMap::with_capacity(records.len());
        for record in records.map(Record::of) {
            let (Some(source), Some(target)) = (record.source, record.target) else {
                links.dangling += 1;
                continue;
            };
            let [source, target] = [source, target].map(|end| nodes.ids.find(&end.identity()));
            links.complete += 1;
            links.dangling += usize::from(source.is_none() || target.is_none());
            links.with_relation += usize::from(record.relation.is_some());
            let [sources, targets] = [source, target].map(|id| id.map_or(&[][..], |id| nodes.files_of(id)));
            let relation = record.relation.unwrap_or(DEPENDS_ON);
            if is_prose(relation) {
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
                    links.homeless.push((file.to_owned(), Link { from: to, to, relation, line }));
                }
            }
        }
        links
    }

    /// Keeps the first import between two files, or else their first link.
    #[inline]
    fn keep(
        &mut self,
        seen: &mut HashMap<(u32, u32), bool>,
        (from, to): (u32, u32),
        relation: &str,
        line: impl FnOnce() -> u32,
    ) {
        match seen.entry((from, to)) {
            Entry::Occupied(has_import) if *has_import.get() || !is_import(relation) => {}
            entry => {
                entry.insert_entry(is_import(relation));
                self.between_files.push(Link {
                    from,
                    to,
                    relation: self.relations.intern(relation),
                    line: line(),
                });
            }
        }
    }

    fn merge(&mut self, mut run: Self) {
        run.renumber(&mut self.relations);
        self.between_files.append(&mut run.between_files);
        self.homeless.append(&mut run.homeless);
        self.complete += run.complete;
        self.dangling += run.dangling;
        self.with_relation += run.with_relation;
    }

    /// Gives each link the number that its relation has in `relations`.
    fn renumber(&mut self, relations: &mut Names) {
        let numbers: Vec<u32> = self.relations.iter().map(|relation| relations.intern(relation)).collect();
        for link in self.between_files.iter_mut().chain(self.homeless.iter_mut().map(|(_, link)| link)) {
            link.relation = numbers[link.relation as usize];
        }
    }
}

/// New relations keep appearing, so every one is a dependency but for those known to be about text.
fn is_prose(relation: &str) -> bool {
    matches!(relation, "rationale_for" | "cites" | "semantically_similar_to" | "conceptually_related_to")
}

/// The fields of one link.
#[derive(Default)]
struct Record<'a> {
    source: Option<Value<'a>>,
    target: Option<Value<'a>>,
    relation: Option<&'a str>,
    file: Option<&'a str>,
    location: Option<&'a str>,
    is_type_only: bool,
    /// Whether the target imports the source as well.
    is_cycle: bool,
}

impl<'a> Record<'a> {
    #[inline]
    fn of(value: Value<'a>) -> Self {
        let mut record = Self::default();
        let Some(members) = value.members() else { return record };
        let (mut true_source, mut true_target) = (None, None);
        for (key, value) in members {
            match key {
                "source" => record.source = Some(value),
                "target" => record.target = Some(value),
                "_src" => true_source = Some(value).filter(|end| !end.is_null()),
                "_tgt" => true_target = Some(value).filter(|end| !end.is_null()),
                "relation" => record.relation = value.as_str(),
                "source_file" => record.file = value.as_str(),
                "source_location" => record.location = value.as_str(),
                "type_only" => record.is_type_only = value.as_bool() == Some(true),
                "reverse_import" => record.is_cycle = value.as_bool() == Some(true),
                _ => {}
            }
        }
        if true_source.is_some() && true_target.is_some() {
            (record.source, record.target) = (true_source, true_target);
        }
        record
    }

    /// The line of the use, from `L12` or `L12-L20`, unless it was seen in another file.
    fn line_in(&self, file: &str) -> u32 {
        let location = self.location.filter(|_| self.file.is_none_or(|seen_in| seen_in == file));
        let mut numbers =
            location.unwrap_or_default().trim_start_matches('L').split(|c: char| !c.is_ascii_digit());
        numbers.next().and_then(|line| line.parse().ok()).unwrap_or(0)
    }
}
