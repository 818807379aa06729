//! Finds the functions of a script whose work can outlast a call, since they write to a variable that is not their
//! own. That matters where test files share a process.

use oxc_ast::ast::Expression;

use super::Reader;
use crate::outline::model::{Memory, Name};

pub const FILLING_METHODS: &str = "add push set unshift";

/// The variables of one open function. A declaration can follow a use, so writes are placed when it ends.
#[derive(Default)]
pub struct Frame<'a> {
    pub declared: Vec<&'a str>,
    /// The variables that it or a function inside it writes to, each with the index of the writer.
    written: Vec<(&'a str, usize)>,
}

impl<'a> Reader<'a> {
    /// Notes a write to the variable `name`, or to a part of its value.
    pub(super) fn note_write(&mut self, name: &'a str) {
        if let Some((frame, &function)) = self.frames.last_mut().zip(self.builder.open.last()) {
            frame.written.push((name, function));
        }
    }

    /// Notes a write to a part of `holder`. `is_lazy` if it is only made the first time, as with `??=`.
    pub(super) fn note_write_in(&mut self, holder: &Expression<'a>, is_lazy: bool) {
        match holder.get_inner_expression() {
            Expression::Identifier(it) => self.note_write(it.name.as_str()),
            Expression::ThisExpression(_) if is_lazy && let Some(&function) = self.builder.open.last() => {
                self.builder.remember(function, Memory::Instance, []);
            }
            inner => _ = inner.as_member_expression().inspect(|it| self.note_write_in(it.object(), is_lazy)),
        }
    }

    /// Ends the frame of the open function.
    pub(super) fn end_frame(&mut self) {
        let Some((frame, &function)) = self.frames.pop().zip(self.builder.open.last()) else { return };
        for (name, writer) in frame.written {
            if frame.declared.contains(&name) {
                self.builder.remember(
                    writer,
                    if writer == function { Memory::None } else { Memory::Closure(function) },
                    [],
                );
            } else if let Some(outer) = self.frames.last_mut() {
                outer.written.push((name, writer));
            } else {
                self.builder.remember(writer, Memory::Shared, [Name::local(name), Name::member(name)]);
            }
        }
    }
}
