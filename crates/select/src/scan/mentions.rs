//! The scanner for files that have no imports but mention other files by path. These are shell scripts, and
//! data that includes other data, such as a template that extends another or a schema with a `$ref`.

use base::path;

use super::{FileId, Links, PathLiteral, Scanner, Sources, Via, is_schema};
use crate::conventions::{self, Language};

const DATA_EXTENSIONS: &[&str] = &[
    "html", "htm", "jinja", "jinja2", "j2", "njk", "hbs", "ejs", "pug", "liquid", "twig", "tmpl", "tpl",
    "json", "ini", "yaml", "yml", "toml", "xml", "xsd", "xsl", "sql", "graphql", "gql", "proto",
];
/// Larger data is a dump, not something that a person wrote with includes in it.
const MAX_BYTES: usize = 256 << 10;

/// The scanner that links a script or data file to the files that its words name.
pub struct Mentions<'a>(&'a Sources<'a>);

impl<'a> Scanner<'a> for Mentions<'a> {
    type Facts = Vec<PathLiteral>;

    fn new(sources: &'a Sources<'a>) -> Self {
        Self(sources)
    }

    fn reads(name: &str) -> bool {
        Language::of(name) == Some(Language::Shell)
            || (DATA_EXTENSIONS.contains(&path::extension(name)) && conventions::governs(name).is_none())
    }

    fn extract(name: &str, text: &str) -> Option<Self::Facts> {
        let is_config = matches!(path::extension(name), "yaml" | "yml" | "toml" | "ini");
        let is_separator = |character: char| !character.is_alphanumeric() && !"$@_-./".contains(character);
        let mut literals = Vec::new();
        for (line, number) in text.lines().zip(1..).take_while(|_| text.len() <= MAX_BYTES) {
            let mut previous = "";
            for word in line.split(is_separator).filter(|word| !word.is_empty()) {
                if std::mem::replace(&mut previous, word) == "-m" {
                    let module = word.replace('.', "/");
                    let files = [format!("./{module}.py"), format!("./{module}/__main__.py")];
                    literals.extend(files.iter().filter_map(|file| PathLiteral::guess(file, number)));
                }
                if is_config && word.contains('.') && !word.contains(['/', '-']) {
                    literals.extend(python_files(word).filter_map(|file| PathLiteral::guess(&file, number)));
                }
                // What follows `$ROOT` or `$(dirname "$0")` is relative to a folder above the script.
                let relative = if word.starts_with(['$', '/']) {
                    word.split_once('/').unwrap_or_default().1
                } else {
                    word
                };
                literals.extend(PathLiteral::guess(relative, number));
            }
        }
        Some(literals)
    }

    fn link(&self, file: FileId, literals: &Self::Facts, links: &mut Links) {
        let sources = self.0;
        if links.language.is_some() {
            for literal in literals {
                literal.link(sources, file, links);
            }
            return;
        }
        for literal in literals {
            self.link_in_data(file, literal, links);
        }
    }
}

impl Mentions<'_> {
    /// Templates are found by a search path, so any file of the package that ends this way may be meant.
    fn link_in_data(&self, file: FileId, PathLiteral { pattern, line, .. }: &PathLiteral, links: &mut Links) {
        let (sources, own_path) = (self.0, self.0.path(file));
        let ending = pattern.trim_start_matches(['.', '/']);
        let beside = path::join(path::parent(own_path), pattern).and_then(|path| sources.find(&path));
        let namesakes = beside.as_ref().map_or(sources.named(path::name(ending)), std::slice::from_ref);
        // A schema may include one of another package, by a relative path or through a search path.
        let is_shared = |path| Language::of(path).is_none() && (beside.is_some() || is_schema(path));
        let is_meant = |&other: &FileId| {
            let path = sources.path(other);
            path.ends_with(ending)
                && !conventions::is_inert(path)
                && (sources.package_of(path) == sources.package_of(own_path) || is_shared(path))
        };
        let meant = namesakes.iter().copied().filter(is_meant);
        if Language::of(ending).is_none() {
            links.to_all(meant, Via::Path, *line);
        } else if beside.is_some() || ending.contains('/') {
            links.to_spelled(meant);
        }
    }
}

/// Returns the Python files that a name such as `shop.logs` or `shop.logs.Handler` may refer to.
fn python_files(dotted: &str) -> impl Iterator<Item = String> {
    let module = dotted.replace('.', "/");
    [format!("{module}.py"), format!("{}.py", path::parent(&module))]
        .into_iter()
        .filter(|file| file.contains('/'))
}
