//! Tests of the Python scanner on small in-memory projects. Each module covers one topic.

mod django;
mod imports;
mod loading;
mod runners;

use crate::scan::testing::Sample;

const TEST: &str = "tests/test_it.py";

/// A package in the src layout, with a test that reaches every module, so that none is an orphan.
fn shop() -> Sample {
    Sample::new(&[
        ("pyproject.toml", "[project]\nname = 'shop'\n[project.scripts]\nshop-cli = 'shop.cli:main'"),
        ("src/shop/__init__.py", ""),
        ("src/shop/__main__.py", ""),
        ("src/shop/cli.py", ""),
        ("src/shop/fees.py", ""),
        ("src/shop/data/rates.json", ""),
        ("src/shop/data/names.json", ""),
        ("src/shop/plugins/__init__.py", ""),
        ("src/shop/plugins/card.py", ""),
        ("scripts/seed.py", ""),
        ("tests/cases/a.txt", ""),
        ("tests/cases/b.txt", ""),
        (
            "tests/test_all.py",
            "import shop.__main__, shop.cli, shop.fees, shop.plugins.card\n\
             'scripts/seed.py', 'src/shop/data/rates.json', 'src/shop/data/names.json', 'cases/a.txt', 'cases/b.txt'",
        ),
    ])
}

/// Asserts that each piece of code, as the file at `path` that [`TEST`] reaches, depends on `used`
/// and not on `unused`.
#[track_caller]
fn assert_uses(path: &str, used: &str, unused: &str, pieces: &[&str]) {
    let is_selected = |sample: &Sample, changed| sample.impacted(changed).iter().any(|test| test == TEST);
    let is_wrong = |code: &&&str| {
        let sample = shop().with(&[(TEST, &format!("open('{path}')")), (path, code)]);
        !is_selected(&sample, used) || is_selected(&sample, unused)
    };
    let wrong: Vec<_> = pieces.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "should use {used} and not {unused}: {wrong:#?}");
}
