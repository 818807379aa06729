//! Describes how a language's test frameworks assert. Each dialect fills in an [`Asserts`] for the judge.
//!
//! In lists of call paths the segments are joined by dots, and `*.a` matches `a` on any receiver.

use super::Node;
use crate::names::Names;

/// The names and conventions of one language's assertions.
#[expect(clippy::struct_excessive_bools, reason = "each is a separate fact about a language")]
pub struct Asserts {
    /// Modules that are known frameworks, so their imports are never looked up in the project.
    pub libraries: Names,
    /// Calls that take the value under test and are followed by a matcher, such as `expect`.
    pub subjects: Names,
    /// Members that are appended to the value under test, such as `should`.
    pub fluent: Names,
    /// Objects whose every method asserts: `assert`.
    pub namespaces: Names,
    /// Names and call paths that look like assertions but check nothing.
    pub inert: Names,
    /// The usual names of a handle: the object that a runner passes to a test to report through, like Go's
    /// `t`.
    pub handles: Names,
    /// The types that a handle is declared with.
    pub handle_types: Names,
    /// The methods of a handle that can fail a test, beyond the plain comparisons.
    pub handle_checks: Names,
    /// Paths of calls that can fail a test, whatever they are given.
    pub checks: Names,
    /// Paths of calls whose failure an ordinary catch does not stop.
    pub uncatchable: Names,
    /// Paths of calls that make a test fail unless enough assertions run.
    pub counts: Names,
    /// Paths of calls that pass, and do nothing else.
    pub passes: Names,
    /// Calls that, given only an exception's type, check nothing until they are entered.
    pub context_managers: Names,
    /// Attributes, attribute keys and modifiers that make a test expect a failure or a result.
    pub expectations: Names,
    /// The exception types that catch a failed assertion. `_` means a handler that names no type.
    pub failures: Names,
    /// Paths in the standard library whose result depends only on their arguments. `_` means any constant.
    pub builtins: Names,
    /// The kinds of node that are always truthy, such as a function.
    pub truthy: Names,
    /// Whether the runner or compiler checks a test by means that the lists cannot express.
    pub is_checked: fn(Node) -> bool,
    /// Whether a binding or type is there for the compiler to check.
    pub is_type_check: fn(Node) -> bool,
    /// Whether a definition in a file with tests is test code, as opposed to product code.
    pub is_test_code: fn(Node) -> bool,
    /// Whether `assertEqual` can be the framework's own without an import.
    pub needs_no_import: bool,
    /// Whether a test can take a function to call when it is done.
    pub has_done_callback: bool,
    /// Whether an assertion's message can be its first argument.
    pub leads_with_message: bool,
    /// Whether the bound comes first, so that `assertLess(a, b)` means that `b` is less than `a`.
    pub leads_with_bound: bool,
    /// Whether, as in Ruby, a bare name calls a method and a method returns its last expression.
    pub bare_names_call: bool,
}

impl Asserts {
    /// The defaults, with every list empty, for a dialect to override.
    pub const NONE: Self = Self {
        libraries: Names::NONE,
        subjects: Names::NONE,
        fluent: Names::NONE,
        namespaces: Names::NONE,
        inert: Names::NONE,
        handles: Names::NONE,
        handle_types: Names::NONE,
        handle_checks: Names::NONE,
        checks: Names::NONE,
        uncatchable: Names::NONE,
        counts: Names::NONE,
        passes: Names::NONE,
        context_managers: Names::NONE,
        expectations: Names::NONE,
        failures: Names::NONE,
        builtins: Names::NONE,
        truthy: Names::NONE,
        is_checked: |_| false,
        is_type_check: |_| false,
        is_test_code: |_| true,
        needs_no_import: true,
        has_done_callback: false,
        leads_with_message: false,
        leads_with_bound: false,
        bare_names_call: false,
    };
}
