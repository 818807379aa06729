//! Recognises the pictures that only illustrate a project, such as its logo or a README's screenshot. Start at
//! [`remove_illustrations`].

use base::path;
use foldhash::{HashMap, HashSet};

use super::Assembly;
use crate::conventions;
use crate::graph::Kind;
use crate::scan::{FileId, is_among};

const EXTENSIONS: &str =
    "png jpg jpeg gif svg webp avif apng ico mp4 webm mov ai psd sketch fig eps drawio excalidraw";
/// Everything in a folder with such a name is artwork, whatever its format.
const ARTWORK_FOLDERS: &str = "logo logos brand branding artwork";
/// Pictures in these folders, or with these words in their names, need not be shown anywhere.
const TELLING_FOLDERS: &str = "media screenshots art";
const TELLING_WORDS: &str = "logo banner screenshot demo preview";
/// What lies here is served or loaded, even if a README shows it too.
const LOADED_FOLDERS: &[&str] = &["static", "public", "www", "data", "resources", "templates", "content"];

/// Removes the illustrations from `unclaimed`, the files whose users are not all known.
pub fn remove_illustrations(assembly: &Assembly, unclaimed: &mut Vec<FileId>, is_reached: &[bool]) {
    let sources = assembly.sources;
    let reached = assembly.links.iter().zip(is_reached).filter(|(_, is_reached)| **is_reached);
    let spelled: HashSet<_> = reached.flat_map(|(links, _)| &links.folders.all).map(|it| &*it.path).collect();
    let mut readmes: HashMap<&str, String> = HashMap::default();
    unclaimed.retain(|&file| {
        let path = sources.path(file);
        if assembly.language(file).is_some() || assembly.kinds[file as usize] != Kind::Source {
            return true;
        }
        let package = sources.package_of(path);
        let inside = path::beneath(path, package).unwrap_or(path);
        let top = inside.split_once('/').map_or("", |(top, _)| top);
        let is_picture = is_among(&path::extension(path).to_ascii_lowercase(), EXTENSIONS);
        let is_artwork = is_among(top, ARTWORK_FOLDERS);
        let may_be_loaded = || {
            path::is_in(inside, LOADED_FOLDERS)
                || assembly.is_among_code(file)
                || path::ancestors(path)
                    .any(|folder| folder.len() > package.len() && spelled.contains(folder))
        };
        if !(is_picture || is_artwork) || may_be_loaded() {
            return true;
        }
        let name = path::name(path);
        let is_telling = is_among(top, TELLING_FOLDERS)
            || (top.is_empty() && TELLING_WORDS.split(' ').any(|word| name.to_lowercase().contains(word)));
        let is_shown = |folder| {
            let prose = readmes.entry(folder).or_insert_with(|| prose_in(assembly, folder));
            prose.contains(name)
        };
        !(is_artwork || is_telling || path::ancestors(path).any(is_shown))
    });
}

/// The text of the prose directly in `folder` and in its `docs`, with the escapes of URLs undone.
fn prose_in(assembly: &Assembly, folder: &str) -> String {
    let sources = assembly.sources;
    let docs = path::join(folder, "docs").unwrap_or_default();
    let is_prose = |&file: &FileId| {
        let path = sources.path(file);
        conventions::is_prose(path) && !path::name(path).to_ascii_lowercase().starts_with("change")
    };
    let files = sources.children(folder).chain(sources.children(&docs)).filter(is_prose);
    let text: String = files.filter_map(|file| sources.read_source(file)).collect();
    percent_encoding::percent_decode_str(&text).decode_utf8_lossy().into_owned()
}
