//! How a language's frameworks assert. Lists of paths are dotted, and `*.a` is `a` on anything.

use crate::names::Names;
use crate::syntax::Node;

/// The names and habits of one language's assertions.
#[expect(clippy::struct_excessive_bools, reason = "each is a separate fact about a language")]
pub struct Asserts {
    /// Modules that are known to be frameworks, so that no project has to be asked about them.
    pub libraries: Names,
    /// Calls that take the subject, for a matcher to follow: `expect`.
    pub subjects: Names,
    /// Links that follow the subject: `should`.
    pub fluent: Names,
    /// Objects whose every method asserts: `assert`.
    pub namespaces: Names,
    /// Names, and paths of calls, that look like assertions and are none.
    pub inert: Names,
    /// The usual names of what a runner hands a test to report through.
    pub handles: Names,
    /// Its types.
    pub handle_types: Names,
    /// Its methods that can fail, beyond the plain comparisons.
    pub handle_checks: Names,
    /// Paths of calls that can fail a test, whatever they are given.
    pub checks: Names,
    /// Those whose failure an ordinary catch does not stop.
    pub uncatchable: Names,
    /// Paths of calls that make a test fail unless enough assertions run.
    pub counts: Names,
    /// Paths of calls that pass, and do nothing else.
    pub passes: Names,
    /// Calls that, given only an exception's type, check nothing until they are entered.
    pub context_managers: Names,
    /// Attributes, their keys, and modifiers that expect a failure or a result.
    pub expectations: Names,
    /// The types under which a failed assertion is caught. `_` is a handler that names none.
    pub failures: Names,
    /// Paths in the standard library whose value follows from their arguments. `_` is any constant.
    pub builtins: Names,
    /// The kinds of node that are true whatever they hold, as a function is.
    pub truthy: Names,
    /// Whether the runner or compiler checks a test by means that the lists cannot express.
    pub is_checked: fn(Node) -> bool,
    /// Whether a binding or type is there for the compiler to check.
    pub is_type_check: fn(Node) -> bool,
    /// Whether a definition in a file of tests is not the product's.
    pub is_test_code: fn(Node) -> bool,
    /// Whether `assertEqual` can be the framework's own without an import.
    pub needs_no_import: bool,
    /// Whether a test can take a function to call when it is done.
    pub has_done_callback: bool,
    /// Whether an assertion's message can be its first argument.
    pub leads_with_message: bool,
    /// Whether `assertLess(a, b)` means that `b` is less.
    pub leads_with_bound: bool,
    /// Whether a name alone calls a method, whose last expression is its result.
    pub bare_names_call: bool,
}

impl Asserts {
    pub(super) const NONE: Self = Self {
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

/// `let _: T = value`: nothing uses the variable, so its type is the point.
pub(super) fn is_typed_and_unused(binding: Node) -> bool {
    let is_unnamed = binding.name().is_empty() || binding.name().starts_with('_');
    is_unnamed && binding.child(crate::syntax::Slot::Type).is_some()
}
