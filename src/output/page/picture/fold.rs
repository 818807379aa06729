//! Groups any number of files by folder, so that they fit into the few boxes of one column of the picture.

use base::path;
use indexmap::IndexMap;

use crate::output::overview::Mark;

/// The most boxes in a column.
pub const MAX_BOXES: usize = 9;
/// How many files keep a box of their own in a column that has to be folded.
const KEPT_APART: usize = 3;

/// A file's path and its mark. Only files with the same mark share a box.
pub type File<'a> = (&'a str, Option<Mark>);

/// Groups `files`, which come most important first, by the deepest folders that make them fit.
pub fn fold<'a>(files: &[File<'a>]) -> Vec<Vec<File<'a>>> {
    let (apart, rest) = files.split_at(if files.len() <= MAX_BOXES { files.len() } else { KEPT_APART });
    let by_folder = |depth: usize| {
        let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
        for &(file, mark) in rest {
            groups.entry((mark, start(path::parent(file), depth))).or_default().push((file, mark));
        }
        groups.into_values().collect::<Vec<_>>()
    };
    let deepest = rest.iter().map(|(file, _)| file.matches('/').count()).max().unwrap_or(0);
    let fitting = (1..=deepest).map(by_folder).take_while(|groups| apart.len() + groups.len() <= MAX_BOXES);
    apart.iter().map(|&file| vec![file]).chain(fitting.last().unwrap_or_else(|| by_folder(0))).collect()
}

/// The first `depth` parts of `folder`.
fn start(folder: &str, depth: usize) -> &str {
    let Some(last) = depth.checked_sub(1) else { return "" };
    folder.match_indices('/').nth(last).map_or(folder, |(end, _)| &folder[..end])
}

/// The deepest folder that holds all `files`.
pub fn common_folder<'a>(files: &[File<'a>]) -> &'a str {
    let holds_all = |folder: &&str| files.iter().all(|(file, _)| path::beneath(file, folder).is_some());
    files.first().and_then(|(first, _)| path::ancestors(first).find(holds_all)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each box as its folder and its number of files.
    fn boxes(count: usize, name: impl Fn(usize) -> String) -> Vec<String> {
        let names: Vec<_> = (0..count).map(name).collect();
        let files: Vec<_> = names.iter().map(|name| (name.as_str(), None)).collect();
        fold(&files).iter().map(|group| format!("{} {}", common_folder(group), group.len())).collect()
    }

    #[test]
    fn a_few_files_stay_apart() {
        assert_eq!(boxes(MAX_BOXES, |n| format!("a/{n}.js")), ["a 1"; MAX_BOXES]);
    }

    #[test]
    fn many_files_share_the_deepest_folders_that_fit() {
        let folded = boxes(103, |n| format!("src/{}/{n}/a.js", n % 2));
        assert_eq!(folded[KEPT_APART..], ["src/1 50", "src/0 50"]);
    }

    #[test]
    fn files_with_nothing_in_common_share_one_box() {
        assert_eq!(boxes(103, |n| format!("{n}/a.js"))[KEPT_APART..], [" 100"]);
    }
}
