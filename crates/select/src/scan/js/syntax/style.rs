//! Finds the imports and `url()`s in a style sheet. One CSS tokenizer also reads Sass, Less and Stylus.

use cssparser::{ParseError, Parser, Token};

use super::{Block, Facts, Load};

const IMPORTING_RULES: [&str; 8] =
    ["import", "use", "forward", "require", "reference", "config", "plugin", "value"];

/// Adds the imports and `url()`s of `block`.
pub fn read(block: Block, extension: &str, facts: &mut Facts) {
    let is_indented = matches!(extension, "sass" | "styl" | "stylus");
    let mut note = |specifier: &str, offset| facts.import(specifier, Load::Style, block.line(offset));
    read_tokens(&mut Parser::new(block.text), false, is_indented, &mut note);
}

fn read_tokens(
    parser: &mut Parser,
    mut is_import: bool,
    is_indented: bool,
    note: &mut dyn FnMut(&str, usize),
) {
    loop {
        let offset = parser.position().byte_index();
        let Ok(token) = parser.next_including_whitespace().cloned() else { return };
        match token {
            Token::AtKeyword(rule) => {
                is_import = IMPORTING_RULES.iter().any(|known| rule.eq_ignore_ascii_case(known));
                // The indented syntaxes need no quotes.
                if is_import && is_indented {
                    let names = parser
                        .current_line()
                        .split([' ', '\t', ','])
                        .skip_while(|word| !word.starts_with('@'));
                    names
                        .skip(1)
                        .filter(|name| name.starts_with(|first| !matches!(first, '"' | '\'')))
                        .for_each(|name| note(name, offset));
                }
            }
            Token::Ident(word) => is_import |= &*word == "from",
            Token::Semicolon => is_import = false,
            Token::WhiteSpace(space) if is_indented && space.contains('\n') => is_import = false,
            Token::QuotedString(specifier) if is_import => note(&specifier, offset),
            Token::UnquotedUrl(url) => note(&url, offset),
            Token::Function(_)
            | Token::ParenthesisBlock
            | Token::CurlyBracketBlock
            | Token::SquareBracketBlock => {
                let takes_url =
                    matches!(&token, Token::Function(name) if matches!(&**name, "url" | "load-css"));
                _ = parser.parse_nested_block(|inner| {
                    read_tokens(inner, takes_url, is_indented, note);
                    Ok::<_, ParseError<()>>(())
                });
                is_import &= token != Token::CurlyBracketBlock;
            }
            _ => {}
        }
    }
}
