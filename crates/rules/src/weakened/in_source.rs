//! Finds tests that an edit to a source file switches off: a Rust test module whose `mod` line is removed or
//! gains a condition, and Rust or Python doctests that are marked not to run.

use std::sync::LazyLock;

use base::error::Result;
use base::path;
use regex::Regex;
use select::conventions::Language;

use super::{Loss, Survey};

/// The losses of test modules and doctests in the changed Rust and Python files.
pub fn find(survey: &Survey) -> Result<Vec<Loss>> {
    let (mut found, mut had, mut has) = (Vec::new(), Vec::new(), Vec::new());
    let mut files = [&survey.source[..], &survey.test_side].concat();
    files.sort_unstable();
    files.dedup();
    for file in files {
        let Some(language @ (Language::Rust | Language::Python)) = Language::of(file) else { continue };
        let (old, new) = survey.texts(file)?;
        let [(ran, was_off), (runs, is_off)] = [&old, &new].map(|text| examples(language, text));
        if runs < ran && is_off > was_off {
            found.push(Loss::of_file(file, file, "has an example that no longer runs".into()));
        }
        if language == Language::Rust {
            had.extend(modules(&old).map(|module| (file, module)));
            has.extend(modules(&new));
        }
    }
    // The module's own file would be among the changed ones if it had moved or gone.
    for (parent, (name, conditions)) in had {
        if has.iter().any(|(new, others)| *new == name && *others <= conditions) {
            continue;
        }
        let beside = path::parent(parent);
        let folders = [beside.to_owned(), path::join(beside, path::stem(parent)).unwrap_or_default()];
        let places = folders
            .iter()
            .flat_map(|folder| [".rs", "/mod.rs"].map(|end| path::join(folder, &format!("{name}{end}"))));
        for file in places.flatten() {
            if survey.texts(&file)?.1.contains("test]") {
                let lost = format!("lost the tests of {file}, with the `mod {name};` that built them");
                found.push(Loss::of_file(parent, parent, lost));
            }
        }
    }
    Ok(found)
}

/// Each `mod name;`, with the number of its conditions other than `cfg(test)`.
fn modules(text: &str) -> impl Iterator<Item = (String, usize)> {
    static MODULE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m-u)^[ \t]*((?:#\[[ -~]*?\]\s*)*)(?:pub(?:\(\w+\))? )?mod (\w+);")
            .expect("a valid pattern")
    });
    MODULE.captures_iter(text).map(|found| {
        let [attributes, name] = found.extract().1;
        (name.to_owned(), attributes.replace("cfg(test)", "").matches("cfg(").count())
    })
}

/// How many examples in the documentation run, and how many are marked not to.
fn examples(language: Language, text: &str) -> (usize, usize) {
    let lines = text.lines().map(str::trim);
    let (off, running): (Vec<_>, Vec<_>) = if language == Language::Python {
        lines.filter(|line| line.starts_with(">>> ")).partition(|line| line.contains("+SKIP"))
    } else {
        let comments = lines.filter_map(|line| line.strip_prefix("///").or(line.strip_prefix("//!")));
        let openings = comments.filter_map(|line| line.trim_start().strip_prefix("```")).step_by(2);
        openings.partition(|marks| {
            ["ignore", "no_run", "text", "should_panic", "compile_fail"].iter().any(|it| marks.contains(it))
        })
    };
    (running.len(), off.len())
}
