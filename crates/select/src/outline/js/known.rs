//! What is known of JavaScript: which calls only make a value, and which members the language itself looks for.

use oxc_ast::ast::Expression;

use crate::scan::is_among;

/// Comments that change how the whole file is compiled or run, wherever they stand.
pub const FILE_PRAGMAS: [&str; 4] = ["@jsx", "@flow", "@vitest-", "@jest-"];
/// The globals whose calls, and those of their methods, change nothing but their result.
const PURE: &str = "Array BigInt Boolean Date Error Intl JSON Map Math Number RegExp Set String Symbol TextDecoder \
    TextEncoder TypeError URL Uint8Array WeakMap WeakSet parseFloat parseInt";
/// The same for the methods of `Object`.
const PURE_OF_OBJECT: &str = "create entries fromEntries keys values";
/// The members that the language, Node and test runners look for on any object.
const PROTOCOLS: &str = "asymmetricMatch constructor handleEvent inspect length name next pipe return then throw \
    toJSON toLocaleString toString valueOf";
/// The methods of `Object` that list members.
const LISTING: &str = "assign entries getOwnPropertyDescriptors getOwnPropertyNames keys values";

pub fn is_pure(root: &str, last: &str) -> bool {
    is_among(root, PURE) || (root == "Object" && is_among(last, PURE_OF_OBJECT))
}

pub fn is_protocol(member: &str) -> bool {
    is_among(member, PROTOCOLS)
}

pub fn is_reflection(root: &str, last: &str) -> bool {
    matches!(root, "Proxy" | "Reflect" | "eval") || (root == "Object" && is_among(last, LISTING))
}

/// Whether a call of this name takes a specifier, and gives the module or a mock of it.
pub fn loads_a_module(name: &str) -> bool {
    name.starts_with("require") || name.starts_with("import") || name.to_ascii_lowercase().contains("mock")
}

/// Whether `key` looks like a position in a list, and so names no member.
pub fn is_index(key: &Expression) -> bool {
    match key.get_inner_expression() {
        Expression::Identifier(it) => is_among(&it.name, "i j index idx pos position offset"),
        Expression::BinaryExpression(it) => it.right.is_number_literal(),
        Expression::NumericLiteral(_) | Expression::UpdateExpression(_) | Expression::StringLiteral(_) => {
            true
        }
        _ => false,
    }
}

/// Whether `expression` is `exports` or `module.exports`.
pub fn is_exports(expression: &Expression) -> bool {
    expression.is_specific_id("exports") || expression.is_specific_member_access("module", "exports")
}

/// The `a` and the `c` of `a.b.c`.
pub fn path_of<'a>(expression: &Expression<'a>) -> Option<(&'a str, &'a str)> {
    match expression.get_inner_expression() {
        Expression::Identifier(it) => Some((it.name.as_str(), it.name.as_str())),
        Expression::StaticMemberExpression(it) => Some((path_of(&it.object)?.0, it.property.name.as_str())),
        _ => None,
    }
}
