//! A [`Grammar`] maps the node kinds and fields of a tree-sitter language to roles and slots.

use std::sync::OnceLock;

use tree_sitter::Language;

use super::{Role, Slot};

/// The roles of node kinds that many grammars share. A dialect's own roles take priority.
const COMMON_ROLES: &[(Role, &str)] = &[
    (Role::Name, "identifier type_identifier field_identifier this self super"),
    (Role::Literal, "true false null nil integer float boolean_literal null_literal integer_literal"),
    (Role::Text, "string string_literal raw_string_literal"),
    (Role::Pair, "pair"),
    (Role::Call, "call call_expression object_creation_expression"),
    (Role::Arguments, "arguments argument_list"),
    (Role::Unary, "unary_expression update_expression"),
    (Role::Binary, "binary_expression"),
    (Role::Bind, "assignment assignment_expression augmented_assignment_expression variable_declarator"),
    (Role::Function, "function_declaration function_definition method_declaration"),
    (Role::Function, "arrow_function lambda lambda_expression"),
    (Role::Class, "class class_declaration interface_declaration record_declaration"),
    (Role::Block, "block"),
    (Role::If, "if_statement ternary_expression"),
    (Role::Loop, "for_statement foreach_statement while_statement"),
    (Role::Try, "try_statement"),
    (Role::Catch, "catch_clause"),
    (Role::Finally, "finally_clause"),
    (Role::Return, "return_statement"),
    (Role::Jump, "break_statement continue_statement"),
    (Role::Throw, "throw_statement throw_expression"),
    (Role::Assert, "assert_statement"),
    (Role::Type, "type_arguments type_parameters"),
    (Role::Inline, "expression_statement parenthesized_expression await_expression else_clause"),
    (Role::Omitted, "empty_statement string_content string_fragment escape_sequence"),
    (Role::Comment, "comment line_comment block_comment"),
];

const SLOTS: &[(Slot, &str)] = &[
    (Slot::Name, "name left pattern key"),
    (Slot::Alias, "alias"),
    (Slot::Value, "value right"),
    (Slot::Receiver, "receiver"),
    (Slot::Parameters, "parameters parameter"),
    (Slot::Arguments, "arguments"),
    (Slot::Condition, "condition"),
    (Slot::Body, "body consequence"),
    (Slot::Else, "alternative"),
    (Slot::Type, "type return_type returns result"),
    (Slot::Source, "source module_name path"),
];

/// A tree-sitter grammar. Its tables are filled on first use.
pub struct Grammar {
    pub(super) language: fn() -> Language,
    tables: OnceLock<Tables>,
}

/// What a grammar's ids mean.
pub(super) struct Tables {
    /// By kind id.
    pub kinds: Vec<(Role, String)>,
    /// By field id.
    pub slots: Vec<Slot>,
}

impl Grammar {
    /// Creates a grammar that calls `language` when it is needed.
    pub const fn new(language: fn() -> Language) -> Self {
        Self { language, tables: OnceLock::new() }
    }

    /// The role of each kind and the slot of each field. `roles` are the dialect's own.
    pub(super) fn tables(&self, roles: &[(Role, &'static str)]) -> &Tables {
        self.tables.get_or_init(|| {
            let language = (self.language)();
            let (roles, slots) = (by_name(&[COMMON_ROLES, roles]), by_name(&[SLOTS]));
            let kind = |id| {
                let name = language.node_kind_for_id(id).unwrap_or_default();
                (roles.get(name).copied().unwrap_or(Role::Other), name.to_owned())
            };
            let slot = |id| language.field_name_for_id(id).and_then(|name| slots.get(name).copied());
            Tables {
                kinds: (0..).take(language.node_kind_count()).map(kind).collect(),
                slots: (0..)
                    .take(language.field_count() + 1)
                    .map(|id| slot(id).unwrap_or(Slot::Other))
                    .collect(),
            }
        })
    }
}

fn by_name<T: Copy>(tables: &[&[(T, &'static str)]]) -> foldhash::HashMap<&'static str, T> {
    let rows = tables.iter().copied().flatten();
    rows.flat_map(|&(value, names)| names.split_ascii_whitespace().map(move |name| (name, value))).collect()
}
