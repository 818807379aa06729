//! Lowers statements and declarations.

use oxc_ast::ast::{
    BlockStatement, CatchClause, Declaration, Directive, ForStatementInit, ForStatementLeft, LabelIdentifier,
    Statement, SwitchCase, VariableDeclarator,
};
use oxc_span::GetSpan;

use crate::syntax::Slot::{Body, Condition, Else, Name, Other, Parameters, Type, Value};
use crate::syntax::builder::{Builder, Lower};
use crate::syntax::{Role, Slot};

impl Lower for Statement<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let span = self.span();
        let _node = match self {
            Self::BlockStatement(it) => return it.lower(to, slot),
            Self::ExpressionStatement(it) => return it.expression.lower(to, slot),
            Self::EmptyStatement(_) => return,
            Self::DebuggerStatement(_) => to.other(slot, "debugger_statement", span),
            Self::BreakStatement(it) => {
                to.node(slot, Role::Jump, "break_statement", span).with(Other, &it.label)
            }
            Self::ContinueStatement(it) => {
                to.node(slot, Role::Jump, "continue_statement", span).with(Other, &it.label)
            }
            Self::ReturnStatement(it) => {
                to.node(slot, Role::Return, "return_statement", span).with(Other, &it.argument)
            }
            Self::ThrowStatement(it) => {
                to.node(slot, Role::Throw, "throw_statement", span).with(Other, &it.argument)
            }
            Self::LabeledStatement(it) => {
                to.other(slot, "labeled_statement", span).with(Other, &it.label).with(Body, &it.body)
            }
            Self::WithStatement(it) => {
                to.other(slot, "with_statement", span).with(Other, &it.object).with(Body, &it.body)
            }
            Self::IfStatement(it) => to
                .node(slot, Role::If, "if_statement", span)
                .with(Condition, &it.test)
                .with(Body, &it.consequent)
                .with(Else, &it.alternate),
            Self::SwitchStatement(it) => {
                let cases = to.next("{", it.discriminant.span().end).start..span.end;
                let mut node = to.other(slot, "switch_statement", span);
                node.add(Value, &it.discriminant).other(Body, "switch_body", cases).add(Other, &it.cases);
                node
            }
            Self::DoWhileStatement(it) => {
                to.other(slot, "do_statement", span).with(Body, &it.body).with(Condition, &it.test)
            }
            Self::WhileStatement(it) => to
                .node(slot, Role::Loop, "while_statement", span)
                .with(Condition, &it.test)
                .with(Body, &it.body),
            Self::ForStatement(it) => to
                .node(slot, Role::Loop, "for_statement", span)
                .with(Other, &it.init)
                .with(Condition, &it.test)
                .with(Other, &it.update)
                .with(Body, &it.body),
            Self::ForInStatement(it) => to
                .node(slot, Role::Loop, "for_in_statement", span)
                .with(Name, &it.left)
                .with(Value, &it.right)
                .with(Body, &it.body),
            Self::ForOfStatement(it) => to
                .node(slot, Role::Loop, "for_in_statement", span)
                .with(Name, &it.left)
                .with(Value, &it.right)
                .with(Body, &it.body),
            Self::TryStatement(it) => {
                let mut node = to.node(slot, Role::Try, "try_statement", span);
                node.add(Body, &it.block).add(Other, &it.handler);
                if let Some(block) = &it.finalizer {
                    let clause = node.previous("finally", block.span.start).start..span.end;
                    node.node(Other, Role::Finally, "finally_clause", clause).add(Body, block);
                }
                node
            }
            _ if self.is_module_declaration() => return self.to_module_declaration().lower(to, slot),
            _ => return self.to_declaration().lower(to, slot),
        };
    }
}

impl Lower for Declaration<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::VariableDeclaration(it) => it.declarations.lower(to, slot),
            Self::FunctionDeclaration(it) => it.lower(to, slot),
            Self::ClassDeclaration(it) => it.lower(to, slot),
            Self::TSTypeAliasDeclaration(it) => it.lower(to, slot),
            Self::TSInterfaceDeclaration(it) => it.lower(to, slot),
            Self::TSEnumDeclaration(it) => it.lower(to, slot),
            Self::TSNamespaceDeclaration(it) => it.lower(to, slot),
            Self::TSImportEqualsDeclaration(it) => it.lower(to, slot),
            Self::TSExternalModuleDeclaration(it) => {
                let mut node = to.other(slot, "ambient_declaration", it.span);
                node.add(Name, &it.id).add(Body, &it.body);
            }
            Self::TSGlobalDeclaration(it) => {
                to.other(slot, "ambient_declaration", it.span).add(Other, &it.body);
            }
        }
    }
}

impl Lower for VariableDeclarator<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let mut node = to.node(slot, Role::Bind, "variable_declarator", self.span);
        node.add(Name, &self.id).add(Type, &self.type_annotation).add(Value, &self.init);
    }
}

impl Lower for ForStatementInit<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::VariableDeclaration(it) => it.declarations.lower(to, slot),
            _ => self.to_expression().lower(to, slot),
        }
    }
}

impl Lower for ForStatementLeft<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        match self {
            Self::VariableDeclaration(it) => it.declarations.iter().for_each(|it| it.id.lower(to, slot)),
            _ => self.to_assignment_target().lower(to, slot),
        }
    }
}

impl Lower for BlockStatement<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.node(slot, Role::Block, "statement_block", self.span).add(Other, &self.body);
    }
}

impl Lower for SwitchCase<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let kind = if self.test.is_some() { "switch_case" } else { "switch_default" };
        to.node(slot, Role::Case, kind, self.span).add(Value, &self.test).add(Body, &self.consequent);
    }
}

impl Lower for CatchClause<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        let mut node = to.node(slot, Role::Catch, "catch_clause", self.span);
        if let Some(error) = &self.param {
            node.add(Parameters, &error.pattern).add(Type, &error.type_annotation);
        }
        node.add(Body, &self.body);
    }
}

impl Lower for Directive<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        self.expression.lower(to, slot);
    }
}

impl Lower for LabelIdentifier<'_> {
    fn lower(&self, to: &mut Builder, slot: Slot) {
        to.other(slot, "statement_identifier", self.span);
    }
}
