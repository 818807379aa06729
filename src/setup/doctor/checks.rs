//! The `doctor` check that the programs named in the `checks` setting are installed. It looks each one up in
//! the shell, and runs none of them. Start at [`findings`].

use base::config::{CheckCommand, SETTINGS_FILE};
use engine::builds::quoted;
use engine::runner::{Harness, Site};
use select::Project;
use select::scan::{Step, is_among, steps_of};

use super::Finding;

/// Shell commands that may change `PATH`, so that the programs later in the line cannot be checked.
const CHANGE_THE_PATH: &str = ". source eval";
/// The built-in commands of Windows' cmd, which `where` does not find.
const CMD_BUILTINS: &str = "call cd copy del dir echo exit for if md mkdir move rd rmdir set type";

/// A problem for each check that could not start.
pub fn findings(project: &Project) -> Vec<Finding> {
    let site = Site { root: project.config.root.path().into(), ..Site::default() };
    let of_check = |CheckCommand { name, command, .. }: &CheckCommand| {
        let program = needed_programs(command).into_iter().find(|program| !is_found(&site, program))?;
        let message = format!("The check \"{name}\" cannot pass, since {program} was not found.");
        Some(Finding::problem(
            "runners",
            message,
            format!("Install it, or correct the command in {SETTINGS_FILE}."),
        ))
    };
    project.config.settings.checks.iter().filter_map(of_check).collect()
}

/// The programs without which `line` is sure to fail.
fn needed_programs(line: &str) -> Vec<String> {
    let has_choices = line.contains("||") || line.split_whitespace().any(|word| is_among(word, "if ! {"));
    let steps = steps_of(line, &Step::default()).filter(|_| !has_choices).unwrap_or_default();
    let has_usual_path = |step: &Step| {
        step.folder.is_empty()
            && step.env.iter().all(|(name, _)| name != "PATH")
            && !is_among(&step.words[0], CHANGE_THE_PATH)
    };
    let programs = steps.into_iter().take_while(has_usual_path).map(|mut step| step.words.swap_remove(0));
    // An earlier step may write a file that a later one starts.
    let is_certain = |(at, program): &(usize, String)| {
        !program.contains(['$', '~', '%']) && (!program.contains(['/', '\\']) || (*at == 0 && !cfg!(windows)))
    };
    programs.enumerate().filter(is_certain).map(|(_, program)| program).collect()
}

/// Whether `program` is found by the shell that checks run in, with its `node_modules/.bin` and virtualenv.
fn is_found(site: &Site, program: &str) -> bool {
    if cfg!(windows) && is_among(program, CMD_BUILTINS) {
        return true;
    }
    let question = format!("{} {}", if cfg!(windows) { "where" } else { "command -v" }, quoted(program));
    let results = Harness::custom(&question).run(site, &[SETTINGS_FILE.to_owned()], None, &mut |_, _| {});
    results.iter().all(|result| result.outcome.is_ok())
}
