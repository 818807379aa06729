//! Converts tree-sitter's statement nodes to a [`Script`], or to `None` for unsupported syntax. Start at
//! `Source::script`.
//!
//! The grammar nests `&&`, `|` and redirections differently from the shell, so they are flattened into a list
//! of commands.

use std::rc::Rc;

use tree_sitter::Node;

use super::words::{quoted, text, unknown};
use super::{Command, Join, Kind, Redirect, Script, Source, Statement, Word, children, field, start_of};

impl Source<'_> {
    /// Converts the statements directly inside `node`.
    pub(super) fn script(self, node: Node) -> Option<Script> {
        self.statements(&children(node))
    }

    fn statements(self, nodes: &[Node]) -> Option<Script> {
        let mut script = Script::new();
        for &node in nodes {
            if node.kind() == "&" {
                script.last_mut()?.is_background = true;
            } else if node.is_named() {
                let mut commands = Vec::new();
                self.flatten(node, Join::And, &mut commands)?;
                script.push(Statement { commands, is_background: false });
            }
        }
        Some(script)
    }

    fn flatten(self, node: Node, mut join: Join, commands: &mut Vec<Command>) -> Option<()> {
        let inner = self.deeper()?;
        // A long chain of `&&` is a deep tree, which is walked without recursion.
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            match node.kind() {
                "&&" => join = Join::And,
                "||" => join = Join::Or,
                "|" | "|&" => join = Join::Pipe,
                "list" | "pipeline" => pending.extend(children(node).into_iter().rev()),
                "redirected_statement" => {
                    if node.child_by_field_name("body").is_none() {
                        commands.push(self.command(node, join, simple(Vec::new())));
                    }
                    pending.extend(children(node).into_iter().rev());
                }
                "file_redirect" | "herestring_redirect" => inner.redirect(node, commands.last_mut()?)?,
                "heredoc_redirect" => {
                    inner.redirect(node, commands.last_mut()?)?;
                    // The grammar puts the rest of the heredoc's first line inside the heredoc's node.
                    pending.extend(field(node, "right"));
                    pending.extend(field(node, "operator"));
                    pending.extend(children(node).into_iter().filter(|child| {
                        child.kind() == "pipeline" && node.child_by_field_name("right") != Some(*child)
                    }));
                }
                "negated_command" => {
                    inner.flatten(*children(node).last()?, join, commands)?;
                    commands.last_mut()?.is_negated = true;
                }
                _ => {
                    let mut command = self.command(node, join, inner.kind(node)?);
                    if node.kind() == "command" {
                        for redirect in field(node, "redirect") {
                            inner.redirect(redirect, &mut command)?;
                        }
                    }
                    commands.push(command);
                }
            }
        }
        Some(())
    }

    fn command(self, node: Node, join: Join, kind: Kind) -> Command {
        let (text, span) = (start_of(self.of(node)), node.byte_range());
        Command { join, is_negated: false, kind, redirects: Vec::new(), text, span }
    }

    fn alone(self, node: Node, kind: Kind) -> Statement {
        Statement { commands: vec![self.command(node, Join::And, kind)], is_background: false }
    }

    fn kind(self, node: Node) -> Option<Kind> {
        let parts = children(node);
        let body = || node.child_by_field_name("body");
        Some(match node.kind() {
            "command" => match parts.last().filter(|last| last.kind() == "subshell") {
                // As in `time (…)`.
                Some(&subshell) => Kind::Subshell(self.script(subshell)?),
                None => Kind::Simple {
                    assignments: self.assignments(&parts)?,
                    words: self.words(&[field(node, "name"), field(node, "argument")].concat())?,
                },
            },
            "variable_assignment" => {
                Kind::Simple { assignments: self.assignments(&[node])?, words: Vec::new() }
            }
            "variable_assignments" => {
                Kind::Simple { assignments: self.assignments(&parts)?, words: Vec::new() }
            }
            "declaration_command" | "unset_command" => simple(self.words(&parts)?),
            "subshell" => Kind::Subshell(self.script(node)?),
            "compound_statement" if parts.first()?.kind() == "{" => Kind::Group(self.script(node)?),
            "compound_statement" | "test_command" => self.test(&[node])?,
            "if_statement" => self.branches(node, &parts)?,
            "case_statement" => self.case(node)?,
            "for_statement" if parts.iter().any(|part| part.kind() == "in") => Kind::For {
                variable: self.of(node.child_by_field_name("variable")?).into(),
                values: self.words(&field(node, "value"))?,
                body: self.script(body()?)?,
            },
            "for_statement" | "c_style_for_statement" => Kind::For {
                variable: node.child_by_field_name("variable").map_or("", |name| self.of(name)).into(),
                values: vec![unknown(Script::new())],
                body: self.script(body()?)?,
            },
            // The grammar gives `until` this kind too.
            "while_statement" => {
                let condition = self.statements(parts.split_last()?.1)?;
                let (mut then, mut otherwise) = (self.script(body()?)?, Script::new());
                if parts.first()?.kind() == "until" {
                    std::mem::swap(&mut then, &mut otherwise);
                }
                let round = self.alone(node, Kind::If { condition, then, otherwise });
                Kind::For { variable: String::new(), values: vec![unknown(Script::new())], body: vec![round] }
            }
            "function_definition" => Kind::Function {
                name: self.of(node.child_by_field_name("name")?).into(),
                body: Rc::new(self.statements(&[body()?])?),
            },
            _ => return None,
        })
    }

    /// A `test` command with an unknown result, which first runs the substitutions in `nodes`.
    fn test(self, nodes: &[Node]) -> Option<Kind> {
        Some(simple(vec![text("test"), unknown(self.scripts_in(nodes)?)]))
    }

    /// `parts` are those of an `if` or `elif`, with the clauses that follow it.
    fn branches(self, node: Node, parts: &[Node]) -> Option<Kind> {
        let (condition, rest) = parts.split_at(parts.iter().position(|part| part.kind() == "then")?);
        let own = rest.iter().take_while(|part| !part.kind().ends_with("_clause")).count();
        let otherwise = match &rest[own..] {
            [] => Script::new(),
            [clause, ..] if clause.kind() == "else_clause" => self.script(*clause)?,
            [clause, later @ ..] => {
                vec![self.alone(node, self.deeper()?.branches(node, &[&children(*clause), later].concat())?)]
            }
        };
        Some(Kind::If {
            condition: self.statements(condition)?,
            then: self.statements(&rest[..own])?,
            otherwise,
        })
    }

    /// Converts a `case` to one `if` for each arm. Several arms may run, since one can fall through to the
    /// next.
    fn case(self, node: Node) -> Option<Kind> {
        let mut script = vec![self.alone(node, self.test(&field(node, "value"))?)];
        for arm in children(node).into_iter().filter(|part| part.kind() == "case_item") {
            let parts = children(arm);
            let (patterns, body) = parts.split_at(parts.iter().position(|part| part.kind() == ")")?);
            let condition = vec![self.alone(arm, self.test(patterns)?)];
            script.push(
                self.alone(
                    arm,
                    Kind::If { condition, then: self.statements(body)?, otherwise: Script::new() },
                ),
            );
        }
        script.push(self.alone(node, self.test(&[])?));
        Some(Kind::Group(script))
    }

    fn assignments(self, nodes: &[Node]) -> Option<Vec<(String, Word)>> {
        nodes
            .iter()
            .filter(|node| node.kind() == "variable_assignment")
            .map(|&node| self.assignment(node))
            .collect()
    }

    fn redirect(self, node: Node, command: &mut Command) -> Option<()> {
        let parts = children(node);
        command.span.end = command.span.end.max(node.end_byte());
        command.text = start_of(self.text.get(command.span.clone())?);
        // The grammar parses arguments that follow a redirection as part of that redirection.
        let mut arguments = Vec::new();
        match node.kind() {
            "herestring_redirect" => {
                command.redirects.push(Redirect::Text(quoted(self.word(*parts.last()?)?)));
            }
            "heredoc_redirect" => {
                command.redirects.push(Redirect::Text(self.heredoc(&parts)?));
                for redirect in field(node, "redirect") {
                    self.redirect(redirect, command)?;
                }
                // The grammar drops a lone dash before `<<`, as in `git commit -F - <<EOF`.
                let gap = self.text.get(node.prev_sibling()?.end_byte()..node.start_byte())?;
                arguments.extend((gap.trim() == "-").then(|| text("-")));
                arguments.extend(self.words(&field(node, "argument"))?);
            }
            _ => {
                let targets = field(node, "destination");
                arguments = self.words(&targets)?;
                let is_descriptor = targets.first().is_some_and(|target| target.kind() == "number");
                match parts.iter().find(|part| !part.is_named())?.kind() {
                    "<&-" | ">&-" => {}
                    _ if arguments.is_empty() => return None,
                    ">&" | "<&" if is_descriptor => drop(arguments.remove(0)),
                    "<" | "<&" => command.redirects.push(Redirect::Read(arguments.remove(0))),
                    operator => command.redirects.push(Redirect::Write {
                        target: arguments.remove(0),
                        appends: operator.ends_with(">>"),
                    }),
                }
            }
        }
        match &mut command.kind {
            Kind::Simple { words, .. } => words.append(&mut arguments),
            _ if arguments.is_empty() => {}
            _ => return None,
        }
        Some(())
    }
}

fn simple(words: Vec<Word>) -> Kind {
    Kind::Simple { assignments: Vec::new(), words }
}
