//! One row per case: the verdict, then the test's body. In Python and Ruby, ` ¶ ` breaks a line.

mod csharp;
mod go;
mod java;
mod javascript;
mod php;
mod projects;
mod python;
mod ruby;
mod rust;

use crate::{Alone, Judged, Verdict, judge};

/// A verdict as one word: a placeholder's is its reason.
fn word(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Real => "real",
        Verdict::Skipped { .. } => "skipped",
        Verdict::Todo => "todo",
        Verdict::Suppressed { .. } => "suppressed",
        Verdict::Placeholder(placeholder) => placeholder.reason.code(),
    }
}

fn alone(path: &str, text: &str) -> Judged {
    judge(path, text, &Alone::default()).unwrap()
}

/// Puts each row's body in place of `BODY` in `file`, whose last test it is.
#[track_caller]
fn assert_verdicts(path: &str, file: &str, rows: &str) {
    let judge = |row: &str| {
        let (expected, body) = row.split_once(' ').unwrap_or((row, ""));
        let judged = alone(path, &file.replace("BODY", &body.trim_start().replace(" ¶ ", "\n    ")));
        let found = judged
            .tests
            .last()
            .filter(|_| !judged.has_syntax_error)
            .map_or("broken", |last| word(&last.verdict));
        (found != expected).then(|| format!("{found}, not {row}"))
    };
    let wrong: Vec<_> = rows.lines().map(str::trim).filter(|row| !row.is_empty()).filter_map(judge).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn flags_exactly_the_labelled_placeholders() {
    #[derive(serde::Deserialize)]
    struct Case {
        name: String,
        path: String,
        content: String,
        flagged: Vec<String>,
    }
    let cases: Vec<Case> =
        serde_json::from_str(include_str!("../../../../../fixtures/cases/placeholders.json")).unwrap();
    for Case { name, path, content, flagged } in cases {
        for text in [content.clone(), format!("\u{feff}{}", content.replace('\n', "\r\n"))] {
            let judged = alone(&path, &text);
            let found =
                judged.tests.iter().filter(|one| one.verdict != Verdict::Real).map(|one| &*one.test.name);
            assert_eq!(found.collect::<Vec<_>>(), flagged, "{name}");
            assert!(!judged.tests.is_empty() && !judged.has_syntax_error, "{name}");
        }
    }
}
