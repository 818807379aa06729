//! Which file each node belongs to.

use std::collections::HashMap;

use crate::formats::json::{Fault, Items, Reader, Value};
use crate::formats::names::{Names, Strings};
use crate::formats::paths;

/// A link between two such ids stands for every pair of their files, so their number is bounded.
const MAX_FILES_PER_ID: usize = 100;
const NO_FILE: u32 = u32::MAX;
const SEVERAL_FILES: u32 = u32::MAX - 1;

/// The nodes of a graph.
#[derive(Default)]
pub struct Nodes {
    pub ids: Names,
    pub files: Names,
    /// Whether any node has Graphify's key for its file.
    pub has_source_files: bool,
    /// By the number of an id.
    homes: Vec<u32>,
    /// The files of each id that nodes of several files share.
    shared: HashMap<u32, Vec<u32>>,
}

impl Nodes {
    /// Reads the array at `at`, and gives its end too.
    pub fn read(reader: &mut Reader, at: usize) -> Result<(Self, usize), Fault> {
        let mut nodes = Self::default();
        let end = reader.records(at, Batch::of, |batch| nodes.merge(&batch))?;
        if nodes.shared.values().any(|files| files.len() > MAX_FILES_PER_ID) {
            return Err(Fault::Limit(format!("nodes of more than {MAX_FILES_PER_ID} files share one id")));
        }
        if nodes.files.len() == 0 && paths::mostly_files(nodes.ids.iter()) {
            let home = |id| if Value::is_plain(id) { nodes.files.intern(id) } else { NO_FILE };
            nodes.homes = nodes.ids.iter().map(home).collect();
        }
        Ok((nodes, end))
    }

    /// The files of the id with this number: none for an external node, and rarely more than one.
    #[inline]
    pub fn files_of(&self, id: u32) -> &[u32] {
        match &self.homes[id as usize] {
            &NO_FILE => &[],
            &SEVERAL_FILES => &self.shared[&id],
            home => std::slice::from_ref(home),
        }
    }

    fn merge(&mut self, batch: &Batch) {
        self.has_source_files |= batch.has_source_files;
        let files: Vec<u32> = batch.files.iter().map(|file| self.files.intern(file)).collect();
        for (id, &home) in batch.ids.iter().zip(&batch.homes) {
            let (id, file) = (self.ids.intern(id), files.get(home as usize).copied().unwrap_or(NO_FILE));
            if id as usize == self.homes.len() {
                self.homes.push(file);
            } else if file != NO_FILE {
                self.add_home(id, file);
            }
        }
    }

    /// Nothing says which of two nodes with one id a link means, so it counts for both.
    fn add_home(&mut self, id: u32, file: u32) {
        let known = self.files_of(id);
        if known.is_empty() {
            self.homes[id as usize] = file;
        } else if known.len() <= MAX_FILES_PER_ID && !known.contains(&file) {
            self.shared.insert(id, [known, &[file]].concat());
            self.homes[id as usize] = SEVERAL_FILES;
        }
    }
}

/// The nodes of one run.
struct Batch {
    ids: Strings,
    /// For each id, a number in `files`.
    homes: Vec<u32>,
    files: Strings,
    has_source_files: bool,
}

impl Batch {
    fn of(records: Items) -> Self {
        let mut batch = Self {
            ids: Strings::with_capacity(records.len()),
            homes: Vec::with_capacity(records.len()),
            files: Strings::with_capacity(records.len() / 8),
            has_source_files: false,
        };
        // The symbols of one file stand together.
        let mut last = ("", NO_FILE);
        for members in records.filter_map(Value::members) {
            let (mut id, mut source_file, mut file, mut path, mut is_external) =
                (None, None, None, None, false);
            for (key, value) in members {
                match key {
                    "id" => id = Some(value),
                    "source_file" => source_file = value.as_str(),
                    "file" => file = value.as_str(),
                    "path" => path = value.as_str(),
                    "external" => is_external = value.as_bool() == Some(true),
                    _ => {}
                }
            }
            let Some(id) = id else { continue };
            batch.has_source_files |= source_file.is_some();
            let file = source_file.or(file).or(path).filter(|_| !is_external).unwrap_or_default();
            if file != last.0 {
                last = (file, if file.is_empty() { NO_FILE } else { batch.files.push(file) });
            }
            batch.ids.push(&id.identity());
            batch.homes.push(last.1);
        }
        batch
    }
}
