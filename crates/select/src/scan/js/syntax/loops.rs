//! Works out what the variable of a loop over a few fixed strings may hold, so that
//! `for (const name of ['pg', 'mysql2']) require(name)` is not taken for a computed name.

use oxc_ast::ast::{ArrayExpressionElement, CallExpression, Expression};

use super::bindings::Binding;
use super::eval::Evaluator;

/// The methods of an array that pass each item to a function as its first argument.
const ITERATORS: [&str; 7] = ["forEach", "map", "flatMap", "filter", "find", "some", "every"];
const MAX_ITEMS: usize = 16;

/// Returns the binding for an item of `list`, if that is a short array of strings which nothing in `text`, the
/// file's source, adds to.
pub fn item_of<'a>(list: &'a Expression<'a>, evaluator: &Evaluator<'a>, text: &str) -> Option<Binding<'a>> {
    let (list, name) = match list.get_inner_expression() {
        Expression::Identifier(name) => match evaluator.bindings.get(name.name.as_str())? {
            Binding::Constant(list) => (*list, Some(name.name.as_str())),
            _ => return None,
        },
        list => (list, None),
    };
    let Expression::ArrayExpression(array) = list else { return None };
    let is_fixed = (1..=MAX_ITEMS).contains(&array.elements.len())
        && array.elements.iter().all(|item| matches!(item, ArrayExpressionElement::StringLiteral(_)));
    (is_fixed && name.is_none_or(|name| is_only_iterated(name, text))).then_some(Binding::Item(list))
}

/// Returns the binding for the first parameter of the function in a call such as `names.map((name) => ...)`.
pub fn item_in_call<'a>(
    call: &'a CallExpression<'a>,
    evaluator: &Evaluator<'a>,
    text: &str,
) -> Option<Binding<'a>> {
    let Expression::StaticMemberExpression(method) = &call.callee else { return None };
    let has_function = call.arguments.first()?.as_expression()?.is_function();
    (has_function && ITERATORS.contains(&method.property.name.as_str()))
        .then(|| item_of(&method.object, evaluator, text))?
}

/// Whether each mention of `name` declares it, without exporting it, or loops over it.
fn is_only_iterated(name: &str, text: &str) -> bool {
    let is_in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    text.match_indices(name).all(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let method = after.trim_start().strip_prefix('.').and_then(|rest| rest.split('(').next());
        before.ends_with(is_in_word)
            || after.starts_with(is_in_word)
            || (before.ends_with("const ") && !before.ends_with("export const "))
            || before.ends_with(" of ")
            || method.is_some_and(|method| ITERATORS.contains(&method))
    })
}
