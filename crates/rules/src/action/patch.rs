//! Applies a Codex patch in memory. For Codex, Probity passes one file's section of the patch in place of the
//! file's new content, so the content has to be computed. Start at [`apply`].

/// What a section does to its file.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome<'a> {
    /// The file gets this text, and perhaps another path.
    Text { text: String, moved_to: Option<&'a str> },
    /// The file is deleted.
    Deleted,
    /// This line of the patch matches nothing in the file.
    Mismatch(&'a str),
}

/// Lines to find in the file, and what they become.
#[derive(Default)]
struct Hunk<'a> {
    /// The text of the `@@` lines, which are searched for in order to locate the hunk.
    landmarks: Vec<&'a str>,
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    is_at_end: bool,
}

/// Applies `section` to the file's `text`. `None` if `section` is not part of a patch.
pub fn apply<'a>(section: &'a str, text: &str) -> Option<Outcome<'a>> {
    let (verb, _) = section.lines().next()?.strip_prefix("*** ")?.split_once(" File: ")?;
    let mut body = section.lines().skip(1).take_while(|line| line.trim() != "*** End Patch").peekable();
    Some(match verb {
        "Add" => {
            Outcome::Text { text: joined(body.map_while(|line| line.strip_prefix('+'))), moved_to: None }
        }
        "Delete" => Outcome::Deleted,
        "Update" => {
            let moved_to =
                body.next_if_map(|line| line.strip_prefix("*** Move to: ").ok_or(line)).map(str::trim);
            update(text, hunks(body)).map_or_else(Outcome::Mismatch, |text| Outcome::Text { text, moved_to })
        }
        _ => return None,
    })
}

fn hunks<'a>(body: impl Iterator<Item = &'a str>) -> Vec<Hunk<'a>> {
    let (mut hunks, mut hunk) = (Vec::new(), Hunk::default());
    for line in body {
        if let Some(landmark) = line.strip_prefix("@@") {
            if !(hunk.old.is_empty() && hunk.new.is_empty()) {
                hunks.push(std::mem::take(&mut hunk));
            }
            hunk.landmarks.extend(landmark.strip_prefix(' ').filter(|landmark| !landmark.trim().is_empty()));
        } else if line.trim() == "*** End of File" {
            hunk.is_at_end = true;
            hunks.push(std::mem::take(&mut hunk));
        } else if let Some(added) = line.strip_prefix('+') {
            hunk.new.push(added);
        } else if let Some(removed) = line.strip_prefix('-') {
            hunk.old.push(removed);
        } else if !(line.is_empty()
            && hunk.landmarks.is_empty()
            && hunk.old.is_empty()
            && hunk.new.is_empty())
        {
            let kept = line.strip_prefix(' ').unwrap_or(line);
            hunk.old.push(kept);
            hunk.new.push(kept);
        }
    }
    hunks.push(hunk);
    hunks
}

fn update<'a>(text: &str, hunks: Vec<Hunk<'a>>) -> Result<String, &'a str> {
    let lines: Vec<_> = text.lines().collect();
    let (mut result, mut appended) = (Vec::new(), Vec::new());
    let (mut copied, mut from) = (0, 0);
    for Hunk { landmarks, mut old, mut new, is_at_end } in hunks {
        for landmark in landmarks {
            from = find(&lines, &[landmark], from).ok_or(landmark)? + 1;
        }
        // Codex puts lines that come with no context at the end of the file.
        let Some(&first) = old.first() else {
            appended.extend(new);
            continue;
        };
        let seek = |old: &[&str]| {
            let last = lines.len().saturating_sub(old.len()).max(from);
            is_at_end.then(|| find(&lines, old, last)).flatten().or_else(|| find(&lines, old, from))
        };
        // A blank line at the end of a hunk may only represent the file's last line break.
        if seek(&old).is_none() && old.pop_if(|last| last.is_empty()).is_some() {
            new.pop_if(|last| last.is_empty());
        }
        let at = seek(&old).ok_or(first)?;
        result.extend(lines[copied..at].iter().copied().chain(new));
        from = at + old.len();
        copied = from;
    }
    Ok(joined(result.into_iter().chain(lines[copied..].iter().copied()).chain(appended)))
}

/// Finds the first match of `wanted` at or after `from`. It tries an exact match, and then ever looser ones.
fn find(lines: &[&str], wanted: &[&str], from: usize) -> Option<usize> {
    let leeways: [fn(&str, &str) -> bool; 4] = [
        |a, b| a == b,
        |a, b| a.trim_end() == b.trim_end(),
        |a, b| a.trim() == b.trim(),
        |a, b| a.trim().chars().map(plain).eq(b.trim().chars().map(plain)),
    ];
    let starts = from..=lines.len().checked_sub(wanted.len())?;
    leeways.iter().find_map(|are_alike| {
        starts
            .clone()
            .find(|&at| lines[at..].iter().zip(wanted).all(|(line, wanted)| are_alike(line, wanted)))
    })
}

/// Models write typographic dashes, quotes and spaces as plain ones.
fn plain(character: char) -> char {
    match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}

fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::{Outcome, apply};

    #[test]
    fn updates_as_codex_does() {
        for (text, hunks, expected) in [
            ("a\nb\nc\n", "@@\n a\n-b\n+B\n", "a\nB\nc\n"),
            ("a\r\nb\r\n", " a\r\n-b\r\n+B\r\n", "a\nB\n"),
            ("f\nx\ng\nx\n", "@@ g\n-x\n+y\n", "f\nx\ng\ny\n"),
            ("A\nf\nx\nB\nf\nx\n", "@@ B\n@@ f\n-x\n+y\n", "A\nf\nx\nB\nf\ny\n"),
            ("x\ny\nx\n", "@@\n-x\n+z\n*** End of File\n", "x\ny\nz\n"),
            ("x\nx\n", "@@\n-x\n+1\n@@\n-x\n+2\n", "1\n2\n"),
            ("a\nb\n", "@@ a\n+c\n", "a\nb\nc\n"),
            ("  x\nx\n", "-x\n+y\n", "  x\ny\n"),
            ("  x \n", "-x\n+y\n", "y\n"),
            ("\u{201c}a\u{201d} \u{2014} b\n", "-\"a\" - b\n+c\n", "c\n"),
            ("a\n\nb\n", " a\n\n-b\n+c\n\n", "a\n\nc\n"),
            ("", "@@\n+a\n", "a\n"),
        ] {
            let section = format!("*** Update File: f\n{hunks}*** End Patch\n");
            let outcome = Outcome::Text { text: expected.into(), moved_to: None };
            assert_eq!(apply(&section, text), Some(outcome), "{hunks}");
        }
    }

    #[test]
    fn adds_moves_deletes_and_tells_a_misfit() {
        let text = |text: &str, moved_to| Some(Outcome::Text { text: text.into(), moved_to });
        assert_eq!(apply("*** Add File: f\n+a\n+\n+b\n*** End Patch", "old"), text("a\n\nb\n", None));
        assert_eq!(
            apply("*** Update File: f\n*** Move to: g h\n@@\n-a\n+b\n", "a"),
            text("b\n", Some("g h"))
        );
        assert_eq!(apply("*** Delete File: f\n", "a"), Some(Outcome::Deleted));
        assert_eq!(apply("*** Update File: f\n@@\n-z\n+b\n", "a"), Some(Outcome::Mismatch("z")));
        assert_eq!(apply("const a = 1\n*** Add File: f\n", ""), None);
    }
}
