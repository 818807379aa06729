//! Splits a line of a project's script into the programs that it runs. Start at [`steps_of`].
//!
//! The line is parsed by [`shell::parse`]. Each language's scanner interprets commands such as `npm run` or
//! `uv run` itself.

use base::path;
use base::shell::{self, Join, Kind, Piece, Word};

/// One program that a script runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// The program's working directory, relative to the script's folder.
    pub folder: String,
    /// The environment variables that the script sets for the program.
    pub env: Vec<(String, String)>,
    /// The wrappers before the program, with their flags, such as `c8 --all` or `dotenv -e .env.test --`.
    pub wrappers: Vec<String>,
    /// The program's name and arguments, without quotes. Expansions such as `$PORT` stay as they were
    /// written.
    pub words: Vec<String>,
    /// Each word that had quotes, with a spelling that means the same to a shell.
    pub quoted: Vec<(String, String)>,
}

impl Step {
    /// Returns the program's name, without folder or extension.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| path::stem(word))
    }

    /// Joins some of the step's words into a shell line, restoring their quotes so that globs and variables
    /// mean what they did in the script.
    pub fn line<'w>(&'w self, words: impl IntoIterator<Item = &'w String>) -> String {
        let spelling = |word: &'w String| {
            self.quoted.iter().find(|(plain, _)| plain == word).map_or(word.as_str(), |(_, spelled)| spelled)
        };
        words.into_iter().map(spelling).collect::<Vec<_>>().join(" ")
    }
}

/// Returns the steps of `line` in order, from every branch, or `None` if the line does not parse.
///
/// The steps inherit the folder and variables of `outer`, whose words are appended to the last step.
pub fn steps_of(line: &str, outer: &Step) -> Option<Vec<Step>> {
    let mut shell = Step { words: Vec::new(), ..outer.clone() };
    let mut steps = Vec::new();
    // Most scripts are plain words, and a monorepo has thousands of them.
    if line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" -_./:=@,*".contains(&byte)) {
        add(line.split_whitespace().map(String::from).collect(), &mut shell, &mut steps);
    } else {
        walk(&shell::parse(line)?, &mut shell, &mut steps);
    }
    if let Some(last) = steps.last_mut() {
        last.words.extend_from_slice(&outer.words);
    }
    Some(steps)
}

/// Splits the text of `line` at each `&&` and `;` that is not inside quotes or a compound command.
pub fn pieces_of(line: &str) -> Vec<String> {
    let Some((script, line)) = shell::parse_with_text(line) else { return vec![line.into()] };
    let pieces = script.iter().flat_map(|statement| {
        statement.commands.chunk_by(|_, next| next.join != Join::And).filter_map(|commands| {
            let (start, end) = (commands.first()?.span.start, commands.last()?.span.end);
            let ampersand = line.get(end..)?.find('&').filter(|_| statement.is_background);
            line.get(start..end + ampersand.map_or(0, |at| at + 1))
        })
    });
    pieces.map(String::from).collect()
}

/// Whether `word` is in `list`, whose items are separated by whitespace.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// Splits `NAME=value` into the name and the value. Returns `None` if `word` is not an assignment.
pub fn assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_name.then(|| (name.to_owned(), value.to_owned()))
}

fn walk(script: &shell::Script, shell: &mut Step, steps: &mut Vec<Step>) {
    for command in script.iter().flat_map(|statement| &statement.commands) {
        match &command.kind {
            Kind::Simple { assignments, words } => {
                let quoted = words.iter().filter(|word| word.iter().any(|part| part.is_quoted));
                shell.quoted.extend(quoted.map(|word| (plain(word), spelled(word))));
                let variables = assignments.iter().map(|(name, value)| format!("{name}={}", plain(value)));
                add(variables.chain(words.iter().map(plain)).collect(), shell, steps);
            }
            Kind::Subshell(inner) => walk(inner, &mut shell.clone(), steps),
            Kind::Group(inner) | Kind::For { body: inner, .. } => walk(inner, shell, steps),
            Kind::Function { body, .. } => walk(body, shell, steps),
            Kind::If { condition, then, otherwise } => {
                for inner in [condition, then, otherwise] {
                    walk(inner, shell, steps);
                }
            }
        }
    }
}

/// Adds the step that `words` run, unless they only change the state of the `shell`.
fn add(mut words: Vec<String>, shell: &mut Step, steps: &mut Vec<Step>) {
    let variables: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
    words.drain(..variables.len());
    match &words[..] {
        [] => {}
        [cd, folder] if cd == "cd" => shell.folder = format!("{}{folder}/", shell.folder),
        // `set A=1` is how cmd exports a variable. Other shells run it without that effect.
        [builtin, rest @ ..] if is_among(builtin, "export set") => {
            let exports = builtin == "export" || cfg!(windows);
            shell.env.extend(rest.iter().filter(|_| exports).filter_map(|word| assignment(word)));
        }
        _ => steps.push(Step { env: [&shell.env[..], &variables].concat(), words, ..shell.clone() }),
    }
}

fn plain(word: &Word) -> String {
    let texts = word.iter().map(|part| match &part.piece {
        Piece::Text(text) => text.as_str(),
        _ => part.written.as_deref().unwrap_or_default(),
    });
    texts.collect()
}

/// Spells `word` for a shell. It uses double quotes, since Windows' cmd supports no others.
fn spelled(word: &Word) -> String {
    let escape = |character: char| match character {
        '"' | '$' | '`' => format!("\\{character}"),
        '\\' if !cfg!(windows) => "\\\\".to_owned(),
        _ => character.to_string(),
    };
    let parts = word.iter().map(|part| match (&part.piece, part.written.as_deref().unwrap_or_default()) {
        (Piece::Text(text), _) if part.is_quoted => {
            format!("\"{}\"", text.chars().map(escape).collect::<String>())
        }
        (Piece::Text(text), _) => text.clone(),
        (_, written) if part.is_quoted => format!("\"{written}\""),
        (_, written) => written.to_owned(),
    });
    parts.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_programs_of_a_line() {
        for (line, expected) in [
            ("a;b&&c||d|e", "a; b; c; d; e"),
            ("A=1 a x 2>&1 > log", "A=1 a x"),
            ("(cd in && a) && b", "in/ a; b"),
            ("export A='1 2'; a", "A=1 2 a"),
            ("if [ -d x ]; then a; else b; fi", "test ; a; b"),
            ("a 'x;y' \"${B:-1}\" $(find . -name z)", "a x;y ${B:-1} $(find . -name z)"),
        ] {
            let show = |step: Step| {
                let env = step.env.iter().map(|(name, value)| format!("{name}={value}"));
                let words: Vec<_> = std::iter::once(step.folder).chain(env).chain(step.words).collect();
                words.join(" ").trim_start().to_owned()
            };
            let steps: Vec<_> = steps_of(line, &Step::default()).unwrap().into_iter().map(show).collect();
            assert_eq!(steps.join("; "), expected, "{line}");
        }
        assert_eq!(steps_of("a 'open", &Step::default()), None);
    }

    #[test]
    fn a_step_is_spelled_with_its_quotes() {
        let step = steps_of("tape 'a/**/*.js' b/*.js \"$C\" '$D'", &Step::default()).unwrap().remove(0);
        assert_eq!(step.line(&step.words).replace("\"\"", ""), r#"tape "a/**/*.js" b/*.js "$C" "\$D""#);
    }

    #[test]
    fn cuts_a_line_between_its_commands() {
        let line = "a 'b && c' > d;e | f || g && (h; i) && j; k & l";
        assert_eq!(pieces_of(line), ["a 'b && c' > d", "e | f || g", "(h; i)", "j", "k &", "l"]);
        let line = "cat <<END; a\ntext\nEND\ntsc && jest";
        assert_eq!(pieces_of(line), ["cat <<<\"text\n\"", "a", "tsc", "jest"]);
    }
}
