//! Builds the suite for runners that have one set of tests for each invocation: Mocha, AVA, Node, Bun and any
//! other. Start at [`add`].

use std::sync::LazyLock;

use base::config::RunnerName;
use base::path;
use regex::Regex;

use super::config::{Config, files_named};
use super::suite::Built;
use super::{Invocation, Plan, Suite, Types};
use crate::scan::js::data;
use crate::scan::js::glob::Glob;
use crate::scan::js::resolve::{Resolver, is_output_name};
use crate::scan::js::syntax::Value;
use crate::scan::{Via, is_among};

const NODE_TESTS: &str = "{**/*[._-]test,**/test-*,**/test,**/test/**/*}.?(c|m)[jt]s";
const FIXTURES: &str = "**/{fixture,fixtures}/**";
const BUN_TESTS: &str = "**/*[._]{test,spec}.?(c|m)[jt]s?(x)";
const AVA_TESTS: &str =
    "{test,src/test,source/test,**/test-*,**/*.spec,**/*.test,**/{test,tests,__tests__}/**/*}";
const AVA_SUPPORT: [&str; 3] = [
    "**/{test,tests}/**/{helper,helpers,fixture,fixtures}/**",
    "**/__tests__/**/__{helper,helpers,fixture,fixtures}__/**",
    "**/_[^_]*",
];

/// Adds the suite that `call` runs in `folder`.
pub fn add(plan: &mut Plan, resolver: &Resolver, call: &Invocation, folder: &str) {
    let mut suite = Suite::new(call.runner, folder);
    let file = Config::given(resolver, call, "--config --experimental-config-file", folder)
        .or_else(|| Config::in_folder(resolver, call.runner, folder));
    let mut config = file.unwrap_or_default();
    let key = match call.runner {
        RunnerName::Mocha => "mocha",
        RunnerName::Ava => "ava",
        _ => call.step.program(),
    };
    let inherited = config.value.get("extends").text().map(|name| Config::at(resolver, folder, name));
    for more in Config::in_manifest(resolver, key, folder).into_iter().chain(inherited) {
        config.value = more.value.merge(config.value);
        config.files.extend(more.files);
    }
    config.govern(resolver, &config.value, &mut suite);
    match call.runner {
        RunnerName::Mocha if call.driver.is_some() => {
            suite.include(["**/*.{test,spec}.?(c|m)[jt]s", "{test,tests}/**/*.?(c|m)[jt]s"]);
        }
        RunnerName::Mocha => mocha(resolver, call, &config.value, &mut suite),
        RunnerName::Ava => ava(call, &config.value, &mut suite),
        RunnerName::Bun => {
            // An argument that starts with a dot is a path, whatever the file is called.
            suite.include(call.paths.iter().map(String::as_str).filter(|given| given.starts_with("./")));
            suite.include([BUN_TESTS]);
            suite
                .within
                .extend(config.value.get("test").get("root").text().and_then(|root| suite.glob(root)));
        }
        _ => node(resolver, call, &mut suite),
    }
    // Node hands TypeScript to a loader if it has one.
    let mut words = call.step.words.iter().chain(call.step.env.iter().map(|(_, value)| value));
    if call.runner != RunnerName::Bun
        && !words.any(|word| word.contains("tsx") || word.contains("ts-node"))
        && config.value.get("require") == Value::Absent
    {
        suite.types = Types::Stripped;
    }
    plan.push(suite, &config);
}

/// Turns `node test.js` into a call of Mocha, if that script loads Mocha and so starts it by hand.
pub fn look_into_script(resolver: &Resolver, call: &mut Invocation, folder: &str) {
    static LOADS_MOCHA: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\bnew\s+Mocha\s*\(").expect("it is valid"));
    let Some(script) =
        call.paths.first().filter(|_| call.runner == RunnerName::Command && call.step.program() == "node")
    else {
        return;
    };
    let suite = Suite::new(call.runner, &path::join(folder, &call.step.folder).unwrap_or_default());
    let text = files_named(resolver, &suite, script).first().and_then(|&file| resolver.sources().text(file));
    if text.is_some_and(|text| LOADS_MOCHA.is_match(&text)) {
        (call.runner, call.driver) = (RunnerName::Mocha, Some(call.paths.remove(0)));
    }
}

/// Returns a suite of the files in `folder` that an unknown runner may treat as tests.
pub fn any(folder: &str) -> Suite {
    let mut suite = Suite::new(RunnerName::Command, folder);
    suite.include([NODE_TESTS]);
    suite.exclude([FIXTURES]);
    suite
}

/// Includes the files, globs and folders in `given`. `in_folder` is the glob for the tests in a folder.
fn include_given(resolver: &Resolver, suite: &mut Suite, given: &[&str], in_folder: &dyn Fn(&str) -> String) {
    let sources = resolver.sources();
    suite.is_exact = !given.is_empty();
    for &text in given {
        let files = files_named(resolver, suite, text);
        let is_folder = suite.path(text).is_some_and(|path| sources.is_folder(&path));
        if is_folder {
            suite.include([&*format!("{text}/{}", in_folder(text))]);
        } else if Glob::is_pattern(text) && files.is_empty() {
            // The shell may expand the glob to folders.
            suite.include([text, &*format!("{text}/{}", in_folder(text))]);
        }
        let exact = files.iter().filter_map(|&file| Glob::new(sources.path(file), ""));
        suite.include.extend(exact.map(super::suite::Pattern::Glob));
        // What is not there may be built from tests in another folder, or come from a substitution.
        let has_any = suite.glob(text).is_some_and(|glob| glob.candidates(sources).next().is_some());
        let has_sources = !has_any && include_sources(resolver, suite, text, in_folder);
        suite.is_exact &= (has_any || has_sources || !files.is_empty()) && !text.contains(['$', '`']);
    }
}

/// Includes the sources that `given` would be built from, if it lies in an output folder. True if there are any.
fn include_sources(
    resolver: &Resolver,
    suite: &mut Suite,
    given: &str,
    in_folder: &dyn Fn(&str) -> String,
) -> bool {
    let inside = given.trim_start_matches("./").split_once('/').filter(|(top, _)| is_output_name(top));
    let Some((top, rest)) = inside else { return false };
    let rest = if Glob::is_pattern(rest) { rest.to_owned() } else { format!("{rest}/{}", in_folder(rest)) };
    let stem = rest.rsplit_once('.').map_or(&*rest, |(stem, _)| stem);
    let mut has_any = false;
    for root in ["src", "."] {
        let text = format!("{root}/{stem}.?(c|m)[jt]s?(x)");
        suite.include([&*text]);
        if let (Some(sources), Some(from), Some(to)) = (suite.glob(&text), suite.path(root), suite.path(top))
        {
            let tree = resolver.sources();
            has_any |= sources.candidates(tree).any(|file| sources.matches(tree.path(file)));
            suite.built.push(Built { sources, from, to });
        }
    }
    has_any
}

fn mocha(resolver: &Resolver, call: &Invocation, config: &Value, suite: &mut Suite) {
    let mut call = call.clone();
    let legacy = call.values("--opts").pop().unwrap_or("test/mocha.opts");
    if let Some(file) = data::first_in(resolver.sources(), &suite.root, [legacy]) {
        suite.needs.push((file, Via::Config));
        call.extend(shlex::split(&resolver.sources().text(file).unwrap_or_default()).unwrap_or_default());
        super::add_flags(resolver, &call, suite);
    }
    let (spec, extension) = (config.get("spec"), config.get("extension"));
    let ignored = Value::List(vec![config.get("ignore"), config.get("exclude")]);
    let extensions = [extension.texts(), call.values("--extension")].concat();
    let extensions: Vec<_> =
        extensions.iter().flat_map(|list| list.split(',')).map(|end| end.trim_start_matches('.')).collect();
    let extensions = if extensions.is_empty() { "js,cjs,mjs".to_owned() } else { extensions.join(",") };
    let is_deep = call.flags.iter().any(|flag| flag == "--recursive")
        || !matches!(config.get("recursive"), Value::Absent | Value::Bool(false));
    let in_folder = format!("{}*.{{{extensions}}}", if is_deep { "**/" } else { "" });
    let given =
        [call.paths.iter().map(String::as_str).collect(), call.values("--spec"), spec.texts()].concat();
    include_given(resolver, suite, &given, &|_| in_folder.clone());
    if given.is_empty() || spec.is_partial() {
        suite.include([&*format!("test/{in_folder}")]);
    }
    suite.is_exact &= !config.is_partial() && !spec.is_partial();
    suite.exclude([ignored.certain_texts(), call.values("--ignore --exclude")].concat());
}

fn ava(call: &Invocation, config: &Value, suite: &mut Suite) {
    let (files, given) = (config.get("files"), config.get("extensions"));
    let mut extensions: Vec<_> =
        given.texts().into_iter().chain(given.entries().map(|(extension, _)| extension)).collect();
    if extensions.is_empty() {
        extensions.extend(["js", "cjs", "mjs"]);
    }
    if config.get("typescript") != Value::Absent || given.is_partial() {
        extensions.extend(["ts", "cts", "mts"]);
    }
    let ending = format!(".{{{}}}", extensions.join(","));
    let has_own = files.is_known() && files.texts().iter().any(|glob| !glob.starts_with('!'));
    for glob in files.texts().into_iter().chain(call.paths.iter().map(String::as_str)) {
        let is_open = glob.ends_with('*') && !glob.starts_with('!');
        let glob = if is_open {
            format!("{glob}{}{ending}", if glob.ends_with("**") { "/*" } else { "" })
        } else {
            glob.to_owned()
        };
        suite.include([&*glob]);
    }
    if !has_own {
        suite.include([&*format!("{AVA_TESTS}{ending}")]);
    }
    suite.exclude(AVA_SUPPORT.into_iter().skip(if has_own { 2 } else { 0 }));
    suite.is_exact = has_own && !config.is_partial();
}

fn node(resolver: &Resolver, call: &Invocation, suite: &mut Suite) {
    let given: Vec<_> = call.paths.iter().map(String::as_str).collect();
    let is_all_tests = |folder: &str| is_among(path::name(folder.trim_end_matches('/')), "test tests");
    include_given(resolver, suite, &given, &|folder| {
        if is_all_tests(folder) { "**/*.?(c|m)[jt]s" } else { NODE_TESTS }.into()
    });
    suite.is_exact &= call.runner == RunnerName::Node;
    if given.is_empty()
        && (call.runner == RunnerName::Node || is_among(call.step.program(), "tap lab qunit uvu"))
    {
        suite.include([NODE_TESTS]);
    }
    if call.step.program() == "jasmine" {
        suite.include(["spec/**/*[sS]pec.?(m)js"]);
    }
    if call.runner == RunnerName::Command {
        suite.exclude([FIXTURES]);
    }
}
