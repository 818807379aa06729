//! What programs other than git do to files. One that is not listed may write anything.

use std::path::Path;
use std::rc::Rc;

use super::builtins::program_name;
use super::expand::{HOLE, is_known};
use super::flags::Spec;
use super::flow::{Flow, Shell, State};
use super::walk::{Call, Walker};
use super::{Act, Run};
use crate::config::STATE_FOLDER;
use crate::path::Root;

/// No argument makes one of these change a file that git tracks.
const HARMLESS: &str = "[ basename cat cksum clear cmp column comm cut date df diff dirname du echo egrep expr \
    fgrep file fold grep head hostname id jq ls man md5sum mkdir mktemp nl od printenv printf ps pwd readlink \
    realpath rev rg seq set sha1sum sha256sum shasum sleep stat tac tail test tldr tr tty type umask uname wait \
    wc whereis which whoami yes";
/// These change the files that their operands name, and no others.
const WRITERS: &str = "chmod chown mv rm rmdir shred tee touch truncate unlink";
/// These change whatever their arguments or their input mention.
const EDITORS: &str = "bun dd deno ed find install ln node perl php python python3 rsync ruby sort sqlite3";
const RUN_FLAGS: Spec = Spec("all force bail json verbose staged timeout= junit= base= root=");

fn is_in(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

impl Walker {
    pub(super) fn program(&mut self, name: &str, call: Call, mut state: State) -> Flow {
        let arguments = &call.words[1..];
        if let Some(arguments) = own_arguments(name, arguments) {
            return own_command(Call { words: arguments, ..call }, state);
        }
        if is_in(HARMLESS, name) || only_reads(name, arguments) {
            return Flow { output: output(call, &state.shell), ..Flow::either(state) };
        }
        let mut operands = arguments.iter().filter(|word| !word.starts_with('-'));
        let has_target_flag = arguments.iter().any(|word| word.starts_with("-t") || word.starts_with("--t"));
        if is_in(WRITERS, name) || name == "cp" {
            let written: Vec<_> = if name == "cp" && !has_target_flag {
                operands.next_back().into_iter().collect()
            } else {
                operands.collect()
            };
            for file in written {
                state =
                    self.write(state, call.text, file, call.input.filter(|_| name == "tee").map(Into::into));
            }
            return Flow::either(if has_target_flag { state.after(call.text, Act::MayWrite) } else { state });
        }
        let is_inside = state.shell.folder.as_deref().is_some_and(is_in_state_folder);
        let mut texts = arguments.iter().map(String::as_str).chain(call.input);
        let is_in_place = |word: &String| word.starts_with("--in") || has_letter(word, 'i');
        let edits = is_in(EDITORS, name) || name == "sed" && arguments.iter().any(is_in_place);
        if edits && (is_inside || texts.any(mentions_state_file)) {
            self.line.tampering.get_or_insert(call.text.clone());
        }
        // What `ssh` runs is on another machine.
        if name != "ssh" {
            self.suspect(name, call, &state);
        }
        Flow::either(state.after(call.text, Act::MayWrite))
    }

    /// Records a write to the file that `word` names.
    pub(super) fn write(
        &mut self,
        state: State,
        text: &Rc<str>,
        word: &str,
        content: Option<String>,
    ) -> State {
        let path = state.shell.path(word);
        if is_in_state_folder(path.as_deref().unwrap_or(Path::new(word))) {
            self.line.tampering.get_or_insert(text.clone());
        }
        match path {
            _ if word.starts_with("/dev/") || word.eq_ignore_ascii_case("nul") => state,
            Some(path) => state.after(text, Act::Write { path, content }),
            None => state.after(text, Act::MayWrite),
        }
    }
}

fn is_in_state_folder(path: &Path) -> bool {
    path.iter().any(|name| name.eq_ignore_ascii_case(STATE_FOLDER))
}

/// `--exclude=.probity-impact` and `-not -path '*/.probity-impact/*'` name no file in it.
fn mentions_state_file(text: &str) -> bool {
    let is_name =
        |rest: &str| rest.strip_prefix('/').is_some_and(|name| name.starts_with(char::is_alphanumeric));
    text.split(STATE_FOLDER).skip(1).any(is_name)
}

/// Whether `word` is a bundle of short options with `letter` in it.
fn has_letter(word: &str, letter: char) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.contains(letter)
}

/// For programs that write only when they are told to.
fn only_reads(name: &str, arguments: &[String]) -> bool {
    let has =
        |starts: &[&str]| arguments.iter().any(|word| starts.iter().any(|start| word.starts_with(start)));
    let writes = match name {
        "find" => has(&["-delete", "-exec", "-ok", "-fprint", "-fls"]),
        "sort" | "tree" => has(&["--o", "--compress"]) || arguments.iter().any(|word| has_letter(word, 'o')),
        "uniq" => arguments.iter().filter(|word| !word.starts_with('-')).count() > 1,
        // Its scripts can write too, so only the printing of lines by number is known not to.
        "sed" => {
            let prints = |script: &str| {
                script
                    .strip_suffix('p')
                    .is_some_and(|range| range.chars().all(|c| "0123456789,$".contains(c)))
            };
            !matches!(arguments, [quiet, script, files @ ..] if quiet == "-n" && prints(script) && files.iter().all(|file| !file.starts_with('-')))
        }
        _ => true,
    };
    !writes && arguments.iter().all(|word| is_known(word))
}

/// What a command prints, for the few that build messages, scripts and paths.
pub fn output(call: Call, shell: &Shell) -> Option<String> {
    let (first, arguments) = call.words.split_first()?;
    match (program_name(first).as_str(), arguments) {
        ("cat", []) => call.input.map(Into::into),
        ("pwd", []) => Some(shell.folder.as_ref()?.to_str()?.into()),
        ("echo", [flag, rest @ ..]) if flag == "-e" => Some(rest.join(" ").replace("\\n", "\n") + "\n"),
        ("echo", _) if arguments.first().is_none_or(|word| !word.starts_with('-')) => {
            Some(arguments.join(" ") + "\n")
        }
        ("printf", [format, values @ ..]) => printf(format, values),
        _ => None,
    }
}

/// Knows `%s` and `\n`. The format repeats until the values run out.
fn printf(format: &str, values: &[String]) -> Option<String> {
    let format = format.replace("\\n", "\n");
    let pieces: Vec<_> = format.split("%s").collect();
    if format.starts_with('-') || pieces.iter().any(|piece| piece.contains(['%', '\\'])) {
        return None;
    }
    let round = |values: &[String]| {
        let filled = values.iter().map(String::as_str).chain(std::iter::repeat(""));
        pieces[1..].iter().zip(filled).fold(pieces[0].to_owned(), |text, (piece, value)| text + value + piece)
    };
    Some(if pieces.len() == 1 || values.is_empty() {
        round(&[])
    } else {
        values.chunks(pieces.len() - 1).map(round).collect()
    })
}

/// The arguments of this package's own command, if that is what runs.
fn own_arguments<'a>(name: &str, arguments: &'a [String]) -> Option<&'a [String]> {
    let is_entry = |script: &str| {
        script.ends_with("probity-impact/js/bin.js") || script.ends_with(".bin/probity-impact")
    };
    match arguments {
        _ if name.split('@').next() == Some("probity-impact") => Some(arguments),
        [script, rest @ ..] if name == "node" && is_entry(script) => Some(rest),
        _ => None,
    }
}

fn own_command(call: Call, state: State) -> Flow {
    let (verb, arguments) =
        call.words.split_first().map_or(("", call.words), |(verb, rest)| (verb.as_str(), rest));
    let act = match verb {
        "select" | "why" | "check" | "doctor" | "verify" | "prove" | "help" | "--version" | "--help" => {
            return Flow::either(state);
        }
        "run" => whole_run(arguments, &state.shell).map_or(Act::NarrowRun, Act::Run),
        _ => Act::MayWrite,
    };
    if matches!(act, Act::Run(_)) {
        Flow::of(state.clone().after(call.text, act), state.after(call.text, Act::FailedRun))
    } else {
        Flow::either(state.after(call.text, act))
    }
}

/// `None` if a flag or a file narrows the run, or might.
fn whole_run(arguments: &[String], shell: &Shell) -> Option<Run> {
    let flags = RUN_FLAGS.parse(arguments).filter(|flags| flags.operands.is_empty())?;
    let root = match flags.value("root") {
        Some(folder) => Root::at(&shell.path(folder)?),
        None => Root::above(shell.folder.as_ref()?),
    };
    let base = flags.value("base").map(String::from);
    let run =
        Run { root: root.ok()?.path().into(), base, staged: flags.has("staged"), all: flags.has("all") };
    run.base.as_ref().is_none_or(|base| !base.contains(HOLE)).then_some(run)
}
