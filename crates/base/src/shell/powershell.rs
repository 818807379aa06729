//! Translates a PowerShell line to a Bash line with the same effect, so that one parser serves both shells.
//! Start at [`read`].
//!
//! It supports what agents type around a commit: commands, strings, variables, and an `if` on the last exit
//! status.

use std::sync::LazyLock;

use regex::Regex;

const MAX_NESTING: usize = 16;
/// Cmdlets and aliases, with the Bash command that has their effect on files and folders.
const EQUIVALENTS: [(&str, &str); 7] = [
    ("cd", "set-location sl chdir cd"),
    ("pushd", "push-location"),
    ("popd", "pop-location"),
    ("echo", "write-output"),
    ("exit 1", "throw"),
    ("pwsh -Command", "invoke-expression iex"),
    (
        "test",
        "write-host write-error write-warning out-null out-string out-host test-path start-sleep select sls dir gc gci",
    ),
];
/// Cmdlets that change the one file or folder that they are given.
const WRITING: [&str; 4] = ["set-content", "add-content", "out-file", "remove-item"];
/// Cmdlets with these verbs only read.
const READING_VERBS: [&str; 5] = ["get-", "select-", "format-", "measure-", "sort-"];

/// The result of reading a line as PowerShell.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// Whether the line has syntax that only PowerShell has.
    pub is_clearly_powershell: bool,
    /// The equivalent Bash line, or `None` if the line uses PowerShell features that are not supported here.
    pub as_bash: Option<String>,
}

#[derive(Debug, PartialEq)]
enum Token {
    /// A word in Bash syntax, and the same word as it was typed but in lower case.
    Word(String, String),
    /// `$name =`, as Bash would spell it.
    Assign(String),
    /// A pipe, a redirection, `&&` or `||`.
    Operator(String),
    /// The text in parentheses, in lower case and without spaces.
    Condition(String),
    Open,
    Close,
    End,
}

/// Reads `line` as PowerShell. The line may really be Bash, so check [`Reading::is_clearly_powershell`].
pub fn read(line: &str) -> Reading {
    let mut lexer =
        Lexer { rest: line, tokens: Vec::new(), is_clearly_powershell: false, has_windows_path: false };
    let as_bash = lexer.all().and_then(|()| {
        let mut tokens = &lexer.tokens[..];
        block(&mut tokens, 0).filter(|_| tokens.is_empty())
    });
    // A backslash is also Bash's escape, so a Windows path only counts if the whole line could be translated.
    Reading {
        is_clearly_powershell: lexer.is_clearly_powershell || (lexer.has_windows_path && as_bash.is_some()),
        as_bash,
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

struct Lexer<'a> {
    rest: &'a str,
    tokens: Vec<Token>,
    is_clearly_powershell: bool,
    has_windows_path: bool,
}

impl<'a> Lexer<'a> {
    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, pattern: &Regex) -> Option<&'a str> {
        let found = pattern.find(self.rest)?.as_str();
        self.rest = &self.rest[found.len()..];
        Some(found)
    }

    fn next_char(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn starts_command(&self) -> bool {
        match self.tokens.last() {
            Some(Token::Operator(operator)) => !operator.contains('>'),
            last => matches!(last, None | Some(Token::End | Token::Open)),
        }
    }

    fn all(&mut self) -> Option<()> {
        static OPERATOR: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^(?:&&|\|[|&]?|[0-9*]?>>?(?:&[0-9])?)"));
        static ASSIGN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\$(?i-u:env:)?[[:word:]]+ *="));
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            let token = if self.rest.is_empty() {
                return Some(());
            } else if self.eat("`\n") || self.eat("`\r\n") || (self.starts_command() && self.eat("& ")) {
                self.is_clearly_powershell = true;
                continue;
            } else if self.eat("#") {
                self.rest = self.rest.trim_start_matches(|c| c != '\n');
                continue;
            } else if self.eat(";") || self.eat("\n") {
                if self.starts_command() {
                    continue;
                }
                Token::End
            } else if let Some(operator) = self.take(&OPERATOR) {
                Token::Operator(operator.replace('*', "&"))
            } else if let Some(assign) = self.starts_command().then(|| self.take(&ASSIGN)).flatten() {
                self.is_clearly_powershell = true;
                let name = assign.trim_end_matches([' ', '=']);
                Token::Assign(format!(
                    "{}{}=",
                    if name.contains(':') { "export " } else { "" },
                    variable(&name[1..])
                ))
            } else if self.eat("(") {
                let (condition, rest) = self.rest.split_once(')')?;
                self.is_clearly_powershell |= rest.trim_start().starts_with('{') && !condition.is_empty();
                self.rest = rest;
                Token::Condition(condition.to_lowercase().replace(' ', ""))
            } else if self.eat("{") {
                Token::Open
            } else if self.eat("}") {
                Token::Close
            } else {
                self.word()?
            };
            self.tokens.push(token);
        }
    }

    fn word(&mut self) -> Option<Token> {
        static CMDLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[A-Z][a-z]+-[A-Z][A-Za-z]+$"));
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"^(?:\.\.?\\|[A-Za-z]:\\|[[:word:]-]+(?:\\[[:word:]-]+)+(?:\.[[:word:]]|\\$))")
        });
        let (start, mut bash) = (self.rest, String::new());
        let here = ["@'\n", "@'\r\n", "@\"\n", "@\"\r\n"].into_iter().find(|opening| self.eat(opening));
        if let Some(opening) = here {
            self.is_clearly_powershell = true;
            bash = self.string(&format!("\n{}@", &opening[1..2]), opening.contains('"'))?;
        }
        while !self.rest.is_empty() && !self.rest.starts_with(|c| " \t\r\n;|&(){}>".contains(c)) {
            match self.next_char()? {
                '\'' => bash += &self.string("'", false)?,
                '"' => bash += &self.string("\"", true)?,
                '$' => bash += &self.expansion()?,
                '`' => bash += &literal(&self.next_char()?.to_string()),
                '\\' => bash.push('/'),
                // A list becomes several arguments.
                ',' => bash.push(' '),
                '<' => return None,
                '@' if bash.is_empty() => return None,
                plain if plain.is_alphanumeric() || "-_./:=".contains(plain) => bash.push(plain),
                other => bash += &literal(&other.to_string()),
            }
        }
        let typed = &start[..start.len() - self.rest.len()];
        self.is_clearly_powershell |= self.starts_command() && (CMDLET.is_match(typed) || typed == "iex");
        self.has_windows_path |= PATH.is_match(typed);
        (!typed.is_empty() && typed != "--%").then(|| Token::Word(bash, typed.to_lowercase()))
    }

    /// Reads the rest of a string up to the delimiter `end`, and returns it in Bash syntax.
    fn string(&mut self, end: &str, expands: bool) -> Option<String> {
        let (mut bash, mut text) = (String::new(), String::new());
        loop {
            if self.eat(end) {
                // A doubled quote is a literal quote.
                if end.len() > 1 || !self.eat(end) {
                    return Some(bash + &literal(&text));
                }
                text += end;
                continue;
            }
            match self.next_char()? {
                // Bash would take this backtick for the start of a command substitution, which is rarely
                // closed.
                '`' if expands && self.rest.starts_with('"') && self.rest[1..].contains("`\"") => {
                    self.is_clearly_powershell = true;
                    text.push(self.next_char()?);
                }
                '`' if expands => text.push(match self.next_char()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                }),
                '$' if expands => bash += &(literal(&std::mem::take(&mut text)) + &self.expansion()?),
                other => text.push(other),
            }
        }
    }

    /// Translates what follows a `$`. Returns `None` for a subexpression, which could run anything.
    fn expansion(&mut self) -> Option<String> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:(?i-u:env):)?[[:word:]]+"));
        let Some(name) = self.take(&NAME) else {
            return (!self.rest.starts_with(['(', '{'])).then(|| literal("$"));
        };
        let is_null = name.eq_ignore_ascii_case("null");
        self.is_clearly_powershell |=
            name.contains(':') || (is_null && matches!(self.tokens.last(), Some(Token::Operator(_))));
        Some(if is_null { "/dev/null".into() } else { format!("\"${{{}}}\"", variable(name)) })
    }
}

/// The Bash name for a variable. PowerShell ignores case, so names become upper case, and ordinary variables
/// get a prefix so that they cannot collide with environment variables.
fn variable(name: &str) -> String {
    match name.to_uppercase() {
        name if matches!(&*name, "PWD" | "HOME") => name,
        name => name.strip_prefix("ENV:").map_or_else(|| format!("powershell_{name}"), Into::into),
    }
}

fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The statements up to a closing brace or the end.
fn block(tokens: &mut &[Token], nesting: usize) -> Option<String> {
    let mut statements = Vec::new();
    while !matches!(tokens, [] | [Token::Close, ..]) {
        match *tokens {
            [Token::End, rest @ ..] => *tokens = rest,
            [Token::Word(_, word), Token::Condition(condition), rest @ ..] if word == "if" => {
                *tokens = rest;
                let then = braced(tokens, nesting)?;
                let otherwise = match tokens.strip_prefix(&[Token::End]).unwrap_or(tokens) {
                    [Token::Word(_, word), rest @ ..] if word == "else" => {
                        *tokens = rest;
                        braced(tokens, nesting)?
                    }
                    _ => ":".into(),
                };
                let (passed, failed) = match &**condition {
                    "$?" | "$lastexitcode-eq0" | "-not$lastexitcode" | "!$lastexitcode" => (then, otherwise),
                    "-not$?" | "!$?" | "$lastexitcode-ne0" | "$lastexitcode" => (otherwise, then),
                    _ if only_looks(condition) => {
                        statements.push("test".into());
                        (then, otherwise)
                    }
                    _ => return None,
                };
                // The status after another `if` is that of a command inside it, which may not have run.
                let last: String = statements.pop()?;
                let last = if last.starts_with("if ") { format!("{last}; test") } else { last };
                statements.push(format!("if {last}; then {passed}; else {failed}; fi"));
            }
            [Token::Assign(name), Token::Word(value, typed), rest @ ..]
                if typed.starts_with(['\'', '"', '@', '$']) || typed.parse::<f64>().is_ok() =>
            {
                *tokens = matches!(rest, [] | [Token::End | Token::Close, ..]).then_some(rest)?;
                statements.push(format!("{name}{value}"));
            }
            _ => {
                let length =
                    tokens.iter().take_while(|token| !matches!(token, Token::End | Token::Close)).count();
                statements.push(chain(&tokens[..length])?);
                *tokens = &tokens[length..];
            }
        }
    }
    Some(if statements.is_empty() { ":".into() } else { statements.join("; ") })
}

/// Whether a condition, in lower case and without spaces, is one command that changes nothing.
fn only_looks(condition: &str) -> bool {
    ["test-path", "gitstatus", "gitdiff"].iter().any(|start| condition.starts_with(start))
        && !condition.contains([';', '|', '&', '(', '>', '\n'])
        && !condition.contains("--output")
}

/// The file that a cmdlet such as `Set-Content` writes, given the tokens after its name.
fn written_by(arguments: &[Token]) -> Option<&str> {
    let is_option = |typed: &str| matches!(typed, "-path" | "-literalpath" | "-filepath");
    let named = arguments.iter().position(|it| matches!(it, Token::Word(_, typed) if is_option(typed)));
    match arguments.get(named.map_or(0, |at| at + 1))? {
        Token::Word(bash, typed) if !typed.starts_with('-') && !typed.contains(['*', '?', '[']) => Some(bash),
        _ => None,
    }
}

fn braced(tokens: &mut &[Token], nesting: usize) -> Option<String> {
    *tokens = tokens.strip_prefix(&[Token::End]).unwrap_or(tokens).strip_prefix(&[Token::Open])?;
    let body = (nesting < MAX_NESTING).then(|| block(tokens, nesting + 1))??;
    *tokens = tokens.strip_prefix(&[Token::Close])?;
    Some(body)
}

/// Commands joined by pipes, `&&` and `||`.
fn chain(tokens: &[Token]) -> Option<String> {
    let (mut words, mut starts_command, mut skipped) = (Vec::new(), true, 0..0);
    for (at, token) in tokens.iter().enumerate() {
        let is_piped = matches!(tokens.get(at + 1), Some(Token::Operator(pipe)) if pipe == "|");
        let rest = &tokens[at + 1..];
        let arguments = &rest[..rest.iter().take_while(|it| matches!(it, Token::Word(..))).count()];
        match token {
            _ if skipped.contains(&at) => {}
            Token::Word(_, typed)
                if starts_command
                    && WRITING.contains(&&**typed)
                    && let Some(file) = written_by(arguments) =>
            {
                words.extend(["touch", file]);
                skipped = at + 1..at + 1 + arguments.len();
            }
            // `Start-Process` takes a command in its own syntax and does not wait for it, so it is
            // unsupported.
            Token::Word(_, typed)
                if starts_command && matches!(&**typed, "start-process" | "start" | "saps") =>
            {
                return None;
            }
            Token::Word(text, typed)
                if starts_command && is_piped && typed.starts_with(['\'', '"', '@', '$']) =>
            {
                words.extend(["echo", text]);
            }
            Token::Word(_, typed)
                if starts_command && READING_VERBS.iter().any(|verb| typed.starts_with(verb)) =>
            {
                words.push("test");
            }
            Token::Word(bash, typed) if starts_command => {
                let known = EQUIVALENTS.iter().find(|(_, names)| names.split(' ').any(|name| name == typed));
                words.push(known.map_or(bash.as_str(), |(bash, _)| bash));
            }
            Token::Word(_, typed) if matches!(&**typed, "-path" | "-literalpath") => {}
            Token::Word(bash, _) | Token::Operator(bash) => words.push(bash),
            _ => return None,
        }
        starts_command = matches!(token, Token::Operator(operator) if !operator.contains('>'));
    }
    Some(words.join(" "))
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn powershell_becomes_bash() {
        for (line, bash) in [
            (r#"& "C:\Git\git.exe" commit -m 'it''s'"#, r"'C:\Git\git.exe' commit -m 'it'\''s'"),
            (r"git add src\fee.js 2>$null", "git add src/fee.js 2> /dev/null"),
            ("Set-Location -Path app; git add `\n . | Out-Null", "cd app; git add . | test"),
            ("$env:HUSKY=0; git commit -m @'\na $b\n'@", "export HUSKY=0; git commit -m 'a $b'"),
            ("a; if ($LASTEXITCODE -ne 0) { exit 1 }; b", "if a; then :; else exit 1; fi; b"),
        ] {
            let reading = read(line);
            assert_eq!(
                (reading.is_clearly_powershell, reading.as_bash.as_deref()),
                (true, Some(bash)),
                "{line}"
            );
        }
    }

    #[test]
    fn bash_is_not_taken_for_it() {
        for line in [
            "git commit -m 'Use Set-Location and $env:PATH'",
            "git commit -F - <<E\nSet-Location x\nE",
            r"grep a\.b x |& tail; f() { git com\mit; }",
            "sleep 1 & git commit",
        ] {
            assert!(!read(line).is_clearly_powershell, "{line}");
        }
    }
}
