// The recorder for JavaScript. Node loads this file ahead of all others, in each process and thread of a job
// that is to record. `../../recording/mod.rs` describes what it writes.
//
// `recording` starts it. `work` gathers what is used, from `coverage`, `files`, `function-text` and `children`,
// and `journal` writes it. A module for each runner tells when a test file begins and ends.

// A test may start a Node that is too old to parse the other modules.
if (parseInt(process.versions.node) >= 18) require('./recording.cjs').start()
