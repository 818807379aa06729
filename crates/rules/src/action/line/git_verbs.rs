//! Interprets a git verb (the subcommand) and its arguments as an [`Effect`] on the next commit. Start at
//! [`effect`].

use select::scan::is_among;

use super::call::Call;
use super::flags::{Flags, Spec};
use super::flow::resolve;
use super::holes::{HOLE, is_known};
use super::{Commit, Content, Place, Push, Staging, Verb};

/// What a git command does, as far as it matters to a later commit or push.
pub enum Effect {
    /// Changes nothing that matters.
    None,
    /// Prints the top of the work tree, as `rev-parse --show-toplevel` does.
    PrintsTop,
    /// Changes a setting through `git config`. The text is `key=value`.
    Sets(String),
    /// May change any file, the index or HEAD.
    MayWrite,
    /// Stages, switches branch, commits or pushes in a way that is fully understood.
    Does(Verb),
    /// Commits or pushes, with arguments that cannot be interpreted.
    Unclear(Verb),
    /// Commits the index to continue a merge, rebase, cherry-pick, revert or `am`.
    Continues,
}

/// These verbs leave the files, the index and HEAD's commit unchanged.
const HARMLESS: &str = "blame branch cat-file check-attr check-ignore cherry count-objects describe diff diff-files \
    diff-index diff-tree fetch for-each-ref grep help log ls-files ls-remote ls-tree merge-base name-rev range-diff \
    reflog remote rev-list rev-parse shortlog show show-branch show-ref status tag var version whatchanged";
/// Built-in verbs that may write. They are listed because no alias can override them, so none is looked up.
const WRITING: &str = "apply bisect checkout-index clean clone init pull read-tree sparse-checkout stash submodule \
    update-index update-ref worktree";

const COMMIT: Spec = Spec(
    "a,all i,include o,only p,patch interactive amend dry-run short porcelain long z,null branch ahead-behind \
     m,message= F,file= C,reuse-message= c,reedit-message= fixup= squash= trailer= t,template= author= date= \
     cleanup= reset-author s,signoff e,edit status S,gpg-sign? n,no-verify verify post-rewrite q,quiet v,verbose \
     u,untracked-files? allow-empty allow-empty-message pathspec-from-file= pathspec-file-nul h,help",
);
const PUSH: Spec = Spec(
    "all branches mirror tags follow-tags d,delete n,dry-run porcelain f,force force-with-lease? force-if-includes \
     recurse-submodules= thin receive-pack= exec= repo= u,set-upstream progress prune verify signed? atomic \
     o,push-option= 4,ipv4 6,ipv6 q,quiet v,verbose h,help",
);
// Interactive options, and those that read a file, are left out so that they count as unknown.
const ADD: Spec = Spec(
    "A,all u,update f,force N,intent-to-add n,dry-run v,verbose renormalize ignore-removal refresh ignore-errors \
     ignore-missing sparse chmod= warn-embedded-repo",
);
const REMOVE: Spec = Spec("cached r f,force q,quiet n,dry-run ignore-unmatch sparse");
const MOVE: Spec = Spec("f,force v,verbose n,dry-run");
const RESTORE: Spec = Spec("S,staged s,source= q,quiet");
const RESET: Spec = Spec("soft mixed q,quiet refresh");

/// Returns the effect of a git command. `None` if `verb` is not a known built-in, and so may be an alias.
pub fn effect(verb: &str, call: Call, place: &Place) -> Option<Effect> {
    let words: Vec<_> = call.words.iter().map(String::as_str).collect();
    Some(match (verb, &words[..]) {
        (_, ["--help" | "-h"])
        | ("stash" | "worktree", ["list" | "show", ..])
        | ("submodule", ["status", ..])
        | ("clean", ["-n" | "-nd" | "-dn" | "--dry-run"]) => Effect::None,
        ("commit", _) => commit(call, place).unwrap_or(Effect::Unclear(Verb::Commit(Commit::default()))),
        ("push", _) => push(call.words).unwrap_or(Effect::Unclear(Verb::Push(Push::default()))),
        ("merge" | "rebase" | "cherry-pick" | "revert" | "am", _) => {
            let abbreviates = |word: &str, option: &str| word.len() > 4 && option.starts_with(word);
            let resolves = |word: &str| verb == "am" && (word == "-r" || abbreviates(word, "--resolved"));
            if words.iter().any(|word| abbreviates(word, "--continue") || resolves(word)) {
                Effect::Continues
            } else {
                Effect::MayWrite
            }
        }
        ("add" | "stage" | "rm" | "mv" | "restore" | "reset", _) => {
            staging(verb, call.words).unwrap_or(Effect::MayWrite)
        }
        ("checkout" | "switch", _) => branch(&words).map_or(Effect::MayWrite, Effect::Does),
        ("rev-parse", ["--show-toplevel"]) => Effect::PrintsTop,
        ("config", _) => config(&words),
        _ if is_among(verb, HARMLESS) && !words.iter().any(|word| word.starts_with("--output")) => {
            Effect::None
        }
        _ if is_among(verb, HARMLESS) || is_among(verb, WRITING) => Effect::MayWrite,
        _ => return None,
    })
}

/// A switch of branches, which changes no file if the branch starts at HEAD.
fn branch(words: &[&str]) -> Option<Verb> {
    let words: Vec<_> =
        words.iter().copied().filter(|word| !matches!(*word, "-q" | "--quiet" | "--no-track")).collect();
    let creates = |flag| matches!(flag, "-b" | "-B" | "-qb" | "-c" | "-C" | "--create");
    let (name, start) = match words[..] {
        [flag, name] if creates(flag) => (name, None),
        [flag, name, start] if creates(flag) => (name, Some(start)),
        [name] if !name.starts_with('-') => (name, Some(name)),
        _ => return None,
    };
    Some(Verb::Branch { name: name.into(), start: start.map(Into::into) })
}

fn commit(call: Call, place: &Place) -> Option<Effect> {
    let flags = COMMIT.parse(call.words)?;
    if flags.has_any("dry-run short porcelain long null help") {
        return Some(Effect::None);
    }
    let rewords = flags.value("fixup").is_some_and(|commit| commit.starts_with("reword:"));
    let paths = flags.operands.clone();
    let content = match () {
        () if flags.has_any("patch interactive pathspec-from-file") => return None,
        () if flags.has("all") => Content::Including(Vec::new()),
        () if flags.has("include") => Content::Including(paths),
        () if flags.has("only") || rewords || !paths.is_empty() => Content::Only(paths),
        () => Content::Index,
    };
    let mut paragraphs: Vec<_> = flags.values("message").map(String::from).collect();
    let mut message_file = None;
    if let Some(file) = flags.value("file") {
        let is_input = matches!(file, "-" | "/dev/stdin");
        message_file = resolve(place.folder.as_deref(), file).filter(|_| !is_input);
        if message_file.is_none() {
            paragraphs.push(call.input.filter(|_| is_input).map_or(HOLE.into(), String::from));
        }
    }
    Some(Effect::Does(Verb::Commit(Commit {
        content,
        amends: flags.has("amend"),
        paragraphs,
        message_file,
        message_of: flags.value("reuse-message").or(flags.value("reedit-message")).map(Into::into),
        trailers: flags.values("trailer").map(Into::into).collect(),
    })))
}

fn push(words: &[String]) -> Option<Effect> {
    let flags = PUSH.parse(words)?;
    if flags.has_any("dry-run delete help") {
        return Some(Effect::None);
    }
    let all_branches = flags.has_any("all branches mirror");
    let mut operands = flags.operands.into_iter();
    Some(Effect::Does(Verb::Push(Push {
        remote: operands.next(),
        refspecs: operands.collect(),
        all_branches,
    })))
}

fn staging(verb: &str, words: &[String]) -> Option<Effect> {
    let spec = match verb {
        "rm" => REMOVE,
        "mv" => MOVE,
        "restore" => RESTORE,
        "reset" => RESET,
        _ => ADD,
    };
    // `--no-cached` or `--no-dry-run` would make our dry run of `rm` or `mv` change real files.
    let is_safe = |word: &String| is_known(word) && !(matches!(verb, "rm" | "mv") && word.starts_with("--n"));
    let flags = spec.parse(words).filter(|_| words.iter().all(is_safe))?;
    if flags.has("dry-run") {
        return Some(Effect::None);
    }
    let (arguments, operands) = (words.to_vec(), flags.operands.clone());
    Some(Effect::Does(Verb::Stage(match verb {
        "rm" => Staging::Remove { arguments, keeps_files: flags.has("cached") },
        "mv" => Staging::Move { arguments, operands },
        "restore" if flags.has("staged") => {
            Staging::Restore { source: flags.value("source").map(Into::into), paths: operands }
        }
        "restore" => return None,
        "reset" => reset(&flags),
        _ => Staging::Add {
            arguments,
            operands,
            only_tracked: flags.has("update"),
            forces: flags.has("force"),
        },
    })))
}

fn reset(flags: &Flags) -> Staging {
    let mut paths = flags.operands.clone();
    let first = (!paths.is_empty() && flags.before_dashes != Some(0)).then(|| paths.remove(0));
    Staging::Reset { first, paths, is_soft: flags.has("soft") }
}

fn config(words: &[&str]) -> Effect {
    let reads = words
        .iter()
        .any(|word| word.starts_with("--get") || matches!(*word, "get" | "list" | "--list" | "-l"));
    let is_scope =
        |word: &&str| matches!(*word, "--global" | "--local" | "--worktree" | "--system" | "--add" | "set");
    match words.iter().copied().skip_while(is_scope).collect::<Vec<_>>()[..] {
        _ if reads => Effect::None,
        [key] if !key.starts_with('-') => Effect::None,
        [key, value] if !key.starts_with('-') && key.contains('.') => Effect::Sets(format!("{key}={value}")),
        _ => Effect::MayWrite,
    }
}
