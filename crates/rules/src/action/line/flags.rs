//! Parses command-line options as git and getopt do, including bundled (`-am`), abbreviated and negated
//! (`--no-verify`) ones. A [`Spec`] lists a command's options, and parses its arguments into [`Flags`].

use super::holes::{HOLES, is_known};

/// The options of one command, separated by spaces. Each is written `x,long`, `x` or `long`, followed by `=`
/// if it takes a value, or by `?` if it may have one attached.
#[derive(Clone, Copy)]
pub struct Spec(pub &'static str);

#[derive(Clone, Copy)]
struct Known {
    short: Option<char>,
    name: &'static str,
    value: Option<char>,
}

/// The parsed arguments of a command. Options are looked up by their long name, if they have one.
#[derive(Default)]
pub struct Flags<'a> {
    given: Vec<(&'static str, &'a str)>,
    /// The arguments that are not options or their values.
    pub operands: Vec<String>,
    /// How many operands come before `--`. `None` if there is no `--`.
    pub before_dashes: Option<usize>,
}

impl<'a> Flags<'a> {
    /// Whether the option `name` is given.
    pub fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    /// Whether any of the space-separated `names` is given.
    pub fn has_any(&self, names: &str) -> bool {
        names.split(' ').any(|name| self.has(name))
    }

    /// The last value of the option `name`: empty if it has no value, and `None` if it is not given.
    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.values(name).last()
    }

    /// Every value of the option `name`, in order.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.given.iter().filter(move |(given, _)| *given == name).map(|&(_, value)| value)
    }
}

impl Spec {
    /// Parses all of `words`. Returns `None` for an unknown option, or for an unknown word that might be one.
    pub fn parse(self, words: &[String]) -> Option<Flags<'_>> {
        let (mut flags, mut rest) = (Flags::default(), words);
        while let Some(word) = rest.first() {
            if flags.before_dashes.is_none() && is_option(word) {
                rest = self.take(rest, &mut flags)?;
            } else {
                flags.operands.push(Some(word).filter(|word| is_known(word))?.clone());
                rest = &rest[1..];
            }
        }
        Some(flags)
    }

    /// Parses the options before the first operand, and returns them with the remaining words. Returns `None`
    /// if one of those options is unknown.
    pub fn parse_leading(self, mut words: &[String]) -> Option<(Flags<'_>, &[String])> {
        let mut flags = Flags::default();
        while flags.before_dashes.is_none() && words.first().is_some_and(|word| is_option(word)) {
            words = self.take(words, &mut flags)?;
        }
        Some((flags, words))
    }

    /// Consumes the option in the first word, and the next word if that is its value. Returns the words left.
    fn take<'a>(self, words: &'a [String], flags: &mut Flags<'a>) -> Option<&'a [String]> {
        let (word, mut rest) = words.split_first().filter(|(word, _)| !word.contains(HOLES))?;
        let mut give = |option: Known, attached: Option<&'a str>, flags: &mut Flags<'a>| {
            let mut value = attached.unwrap_or_default();
            if attached.is_none() && option.value == Some('=') {
                (value, rest) = rest.split_first().map(|(value, rest)| (value.as_str(), rest))?;
            }
            flags.given.push((option.name, value));
            (!value.contains(HOLES)).then_some(())
        };
        if word == "--" {
            flags.before_dashes = Some(flags.operands.len());
        } else if let Some(long) = word.strip_prefix("--") {
            let (name, attached) =
                long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
            if let Some(option) = self.long(name) {
                give(option, attached, flags)?;
            } else {
                let negated = self.long(name.strip_prefix("no-")?)?;
                flags.given.retain(|(given, _)| *given != negated.name);
            }
        } else {
            for (at, letter) in word.char_indices().skip(1) {
                let option = self.options().find(|option| option.short == Some(letter))?;
                let attached = &word[at + letter.len_utf8()..];
                give(
                    option,
                    Some(attached).filter(|text| option.value.is_some() && !text.is_empty()),
                    flags,
                )?;
                if option.value.is_some() {
                    break;
                }
            }
        }
        Some(rest)
    }

    fn long(self, name: &str) -> Option<Known> {
        self.options().find(|option| option.name == name).or_else(|| {
            let mut longer = self.options().filter(|option| option.name.starts_with(name));
            longer.next().filter(|_| longer.next().is_none())
        })
    }

    fn options(self) -> impl Iterator<Item = Known> {
        self.0.split_ascii_whitespace().map(|option| {
            let names = option.trim_end_matches(['=', '?']);
            let (short, name) = names.split_once(',').unwrap_or((names, names));
            Known { short: short.parse().ok(), name, value: option[names.len()..].chars().next() }
        })
    }
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}
