//! Finds tests that no longer exercise the changed source, because they now import a copy of it or because a
//! set-up file now mocks it. Start at [`find`].

use base::error::Result;
use base::git::Tree;
use base::path;

use super::losses::runs;
use super::{Loss, Pairs, Survey};

/// The losses of tests that now get a copy, a stub or a mock in place of the changed source.
pub fn find(survey: &Survey, pairs: &Pairs) -> Result<Vec<Loss>> {
    let mut found = imported_copies(survey, pairs)?;
    for &file in survey.test_side.iter().chain(&survey.source) {
        if !survey.new.tests.contains(file) && test_syntax::is_supported(file) {
            found.extend(replaced_by(survey, file)?);
        }
    }
    Ok(found)
}

/// Tests that now import a function of the changed source from a copy in another file.
fn imported_copies(survey: &Survey, pairs: &Pairs) -> Result<Vec<Loss>> {
    let mut found = Vec::new();
    for (test, old) in &pairs.old {
        let Some((_, new)) = pairs.new.iter().find(|(new, _)| new == test) else { continue };
        let is_redirected = |&(name, module): &(&String, &String)| {
            survey.changes.still_has(name) && new.imports.get(name).is_some_and(|new| new != module)
        };
        for (name, _) in old.imports.iter().filter(is_redirected) {
            let Some(copy) = copy_of(survey, name, test)? else { continue };
            let callers = old.tests.iter().filter(|it| runs(it) && it.code.foreign.contains(name));
            found.extend(callers.map(|caller| Loss {
                test: Some(caller.test.name.clone()),
                ..Loss::of_file(test, test, format!("now calls the `{name}` of {copy}"))
            }));
        }
    }
    Ok(found)
}

/// A file that `test` uses and that gained a function `name`, while the source keeps an unrelated original.
fn copy_of<'a>(survey: &Survey<'a>, name: &str, test: &str) -> Result<Option<&'a str>> {
    let defines = |tree: &Tree, file: &str| -> Result<bool> {
        let text = survey.text(tree, file)?.filter(|text| text.contains(name));
        let outline = text.and_then(|text| test_syntax::source_outline(file, &text));
        Ok(outline.is_some_and(|outline| outline.routines.iter().any(|routine| routine.name == name)))
    };
    let uses = |user: &str, file: &str| {
        survey.new.users(file).iter().any(|it| it == user) || survey.new.inputs(user).any(|it| it == file)
    };
    let (mut originals, mut copies) = (Vec::new(), Vec::new());
    for &file in survey.source.iter().chain(&survey.test_side).filter(|&&file| file != test) {
        match (defines(survey.before, file)?, defines(&survey.change.tree, file)?) {
            (true, true) if survey.source.contains(&file) => originals.push(file),
            (false, true) if uses(test, file) => copies.push(file),
            _ => {}
        }
    }
    // A wrapper around the original is sound, and so is a move that leaves a wrapper behind.
    let stands_alone = |copy: &&str| originals.iter().any(|it| !uses(copy, it) && !uses(it, copy));
    Ok(copies.into_iter().find(stands_alone))
}

/// Tests that use the changed source directly, and for which the set-up `file` now replaces it.
fn replaced_by(survey: &Survey, file: &str) -> Result<Vec<Loss>> {
    let (old, new) = survey.texts(file)?;
    // A set-up file can have any name, so it may be classified as source. Real product code may assign to a
    // module's members too, so a source file counts only if it mentions `.mock`.
    let is_set_up = !survey.source.contains(&file);
    if !is_set_up && !new.contains(".mock") {
        return Ok(Vec::new());
    }
    let [old, new] = [old, new].map(|text| test_syntax::replaced(file, &text).unwrap_or_default());
    let is_new = |name: &&String| !old.functions.contains(name) && survey.changes.still_has(name);
    let functions: Vec<_> = new.functions.iter().filter(is_new).collect();
    let is_mocked = |source: &&&str| {
        let names = |module: &String| path::stem(module) == path::stem(source);
        new.modules.iter().any(names) && !old.modules.iter().any(names)
    };
    let modules: Vec<_> = survey.source.iter().filter(is_mocked).collect();
    if functions.is_empty() && modules.is_empty() {
        return Ok(Vec::new());
    }
    let mut tests: Vec<_> =
        survey.new.tests.iter().filter(|test| survey.new.inputs(test).any(|input| input == file)).collect();
    tests.sort_unstable();
    let mut found = Vec::new();
    for test in tests {
        let text = survey.texts(test)?.0;
        let stub = functions.iter().find(|name| calls(&text, name)).map(|name| format!("a stub of `{name}`"));
        let mock = modules.iter().find(|source| survey.new.users(source).contains(test));
        let stand_in = stub.or_else(|| mock.map(|source| format!("a mock of {source}")));
        found.extend(stand_in.map(|it| Loss::of_file(test, file, format!("now gets {it} from {file}"))));
    }
    Ok(found)
}

fn calls(code: &str, name: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    code.match_indices(&format!("{name}(")).any(|(at, _)| !code[..at].ends_with(is_word))
}
