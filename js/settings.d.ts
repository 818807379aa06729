// Generated from the Rust types by src/addon/generated.rs.

/** The settings, over those of `probity-impact.json`. */
export type Options = Settings & {
  /** The project's folder. Default: the git root above the current folder. */
  root?: string
};

/**
 * The settings of `probity-impact.json`. Paths and globs are relative to the root.
 */
export type Settings = {
/**
 * Lets an editor find this file's schema.
 */
$schema?: string,
/**
 * Graph files to add to the scan, or `false` for none. Default: `graphify-out/graph.json` and
 * `graph.json`, where present.
 */
graph?: string | GraphFile | (string | GraphFile)[] | false,
/**
 * `false` uses the graph files alone, with no look at the working tree. Default: `true`.
 */
scan?: boolean,
/**
 * The folder for snapshots, or `false` to keep none. Default: `.probity-impact`.
 */
cache?: string | false,
/**
 * Which files are tests.
 */
tests?: TestSettings,
/**
 * Count imports that are erased before running, for suites that check types. Default: `false`.
 */
typeImports?: boolean,
/**
 * Dependencies that no scan can see.
 */
edges?: Array<Edge>,
/**
 * Files whose change selects every test.
 */
runAll?: Globs,
/**
 * Files whose change selects only the tests that are known to use them.
 */
inert?: Globs,
/**
 * Calls that count as assertions in a test, such as `checkInvariants` or `page.see*`.
 */
assertions?: Array<string>,
/**
 * Known failures. They still run and are shown, but block nothing.
 */
quarantine?: Array<Quarantine>,
/**
 * How long a pass lasts. Default: `"traced"`.
 */
reuse?: Reuse,
/**
 * Ignored folders or files to symlink into scratch checkouts, besides `node_modules`, `.venv` and `venv`.
 */
link?: Array<string>,
/**
 * How to run tests. The first entry that matches a test applies. Default: detected per package.
 */
runners?: Array<RunnerRule>,
/**
 * Commands that are not tests, and that must pass when their files change.
 */
checks?: Array<CheckCommand>,
/**
 * Defaults for the checks below.
 */
preset?: Preset,
/**
 * Where a placeholder test is a finding. Default: `true`.
 */
placeholder?: Covered,
/**
 * Layers, lowest first. A file may not import from a later one.
 */
layers?: Array<Layer>,
/**
 * Imports that may go against the order of the layers.
 */
layerExceptions?: Array<LayerException>,
/**
 * The source files that must be in a layer. Default: `false`.
 */
knownLayer?: Covered,
/**
 * The source files that must have a test beside them. Default: `false`, and `true` for the rule.
 */
siblingTest?: Covered,
/**
 * The source files that some test must reach. Default: `false`.
 */
untested?: Covered,
/**
 * The most lines that a code file may have. Default: no limit, and 700 for the rule.
 */
maxLines?: MaxLines,
/**
 * Files that neither `verify` nor a rule for writes checks.
 */
verifyExclude?: Globs, };

/**
 * Which files are tests. `exclude` beats `include`, which beats the conventions.
 */
export type TestSettings = {
/**
 * Files that are tests.
 */
include?: Globs,
/**
 * Files that are not.
 */
exclude?: Globs,
/**
 * `false` makes `include` the whole list. Default: `true`.
 */
conventions?: boolean, };

/**
 * A graph file whose paths are relative to a folder other than the root.
 */
export type GraphFile = {
/**
 * The graph file.
 */
file: string,
/**
 * The folder that its paths are relative to. Default: the root.
 */
prefix?: string, };

/**
 * Every file in `from` depends on every file in `to`.
 */
export type Edge = {
/**
 * The users, which need not be tests.
 */
from: Globs,
/**
 * What they use.
 */
to: Globs, };

/**
 * How to run some of the tests. What it leaves out is detected.
 */
export type RunnerRule = {
/**
 * The tests that this is for. Default: all.
 */
files?: Globs,
/**
 * The runner to use.
 */
runner?: RunnerName,
/**
 * A shell command in place of a runner. It runs for each `{file}`, for each `{dir}`, or else once.
 */
command?: string,
/**
 * Flags to add to those of the test script. Together with `runner`, they replace them.
 */
args?: Array<string>,
/**
 * Environment variables to add.
 */
env?: { [key in string]?: string },
/**
 * The folder to run in. Default: the test's package, or the root for a `command`.
 */
cwd?: string,
/**
 * A shell command to run first in place of `pretest`, or `false` for none.
 */
build?: string | false, };

/**
 * A test runner whose results are read test by test.
 */
export type RunnerName = "vitest" | "jest" | "mocha" | "ava" | "node" | "bun" | "pytest" | "unittest" | "go" | "cargo" | "rspec" | "minitest";

/**
 * A command that is not a test, such as a type check. It has evidence by content, as a test has.
 */
export type CheckCommand = {
/**
 * Results call it `check:<name>`.
 */
name: string,
/**
 * A shell line that runs in the root, and passes if it exits with 0.
 */
command: string,
/**
 * The files that it reads. The manifests, lockfiles and compiler configs of their languages count too.
 * Default: all but prose and tools' own files.
 */
files?: Globs, };

/**
 * Test files, or some tests in them, that are known to fail.
 */
export type Quarantine = {
/**
 * The test files.
 */
files: Globs,
/**
 * Only these tests in them, by their own names. Default: the whole files.
 */
tests?: Array<string>,
/**
 * Why, for whoever reads the settings.
 */
reason?: string, };

/**
 * How long a pass lasts.
 */
export type Reuse = "traced" | "exact";

/**
 * A ready-made set of checks.
 */
export type Preset = "sama";

/**
 * A layer's globs, alone or with a name.
 */
export type Layer = Globs | NamedLayer;

/**
 * Files that may import from their own layer and from those listed before it.
 */
export type NamedLayer = {
/**
 * What messages call it.
 */
name: string,
/**
 * Its files.
 */
files: Globs, };

/**
 * Lets every file in `from` import every file in `to`, whatever their layers.
 */
export type LayerException = {
/**
 * The importers.
 */
from: Globs,
/**
 * What they may import.
 */
to: Globs,
/**
 * Allow only imports of types. Default: `false`.
 */
typesOnly?: boolean,
/**
 * Why, for whoever reads the settings.
 */
reason?: string, };

/**
 * The source files that a check covers: all or none, those of some globs, or each severity's own.
 */
export type Covered = boolean | Globs | Severities;

/**
 * `exclude` beats `error`, which beats `notice`.
 */
export type Severities = {
/**
 * Files in which a finding is an error.
 */
error?: Globs,
/**
 * Files in which a finding is shown, and fails nothing.
 */
notice?: Globs,
/**
 * Files that are not checked.
 */
exclude?: Globs, };

/**
 * One limit for all code, or a list in which the first entry that matches a file applies.
 */
export type MaxLines = number | Array<LineLimit>;

/**
 * The most lines that some files may have.
 */
export type LineLimit = {
/**
 * The code files that it applies to.
 */
files: Globs,
/**
 * The limit, which counts blank lines and comments too.
 */
max: number, };

/**
 * Globs relative to the root. `*` stays within a folder and `**` crosses folders. A glob that
 * matches a folder matches all that is in it.
 */
export type Globs = string | string[];
