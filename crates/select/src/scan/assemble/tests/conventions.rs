//! Tests that a test which names a file does not take it away from the tests that use it by convention.

use super::{HOST, OWN, Sample};

fn named_by_one(path: &str, code: &str) -> Sample {
    Sample::new(&[("src/app.js", "require(name)"), (HOST, "require('../src/app')"), (path, ""), (OWN, code)])
}

#[test]
fn data_that_a_framework_finds_stays_with_every_test() {
    for path in
        ["views/home.ejs", "src/locales/de.json", "db/migrations/1.js", ".env.test", "api/schema.graphql"]
    {
        for code in [format!("read('{path}')"), format!("require('../{path}')")] {
            named_by_one(path, &code).assert_selects(path, &[HOST, OWN]);
        }
    }
    named_by_one("src/mail/a.txt", "glob('src/**/*.txt')").assert_selects("src/mail/a.txt", &[HOST, OWN]);
    let script = [("scripts/lint.js", "readdirSync('views')"), (OWN, "require('../scripts/lint')")];
    named_by_one("views/home.ejs", "").with(&script).assert_selects("views/home.ejs", &[HOST, OWN]);
}

#[test]
fn other_data_belongs_to_the_code_that_names_it() {
    named_by_one("cases/a.txt", "readdirSync('cases')").assert_selects("cases/a.txt", &[OWN]);
    named_by_one("cases/a.c", "readdirSync('cases')").assert_selects("cases/a.c", &[OWN]);
    named_by_one("src/rates.csv", "read('src/rates.csv')").assert_selects("src/rates.csv", &[OWN]);
    named_by_one("test/views/a.ejs", "read('test/views/a.ejs')").assert_selects("test/views/a.ejs", &[OWN]);
    for user in ["src/mail.js", "examples/mail.js"] {
        let view = user.replace("mail.js", "views/a.ejs");
        named_by_one(&view, &format!("require('../{user}')"))
            .with(&[(user, "read(join(__dirname, 'views'))")])
            .assert_selects(&view, &[OWN]);
    }
}

#[test]
fn code_that_a_test_only_reads_may_still_be_loaded_by_name() {
    for code in ["readdirSync(join(__dirname, '../src'))", "read('src/upper.js')"] {
        named_by_one("src/upper.js", code).assert_selects("src/upper.js", &[HOST, OWN]);
    }
}

#[test]
fn a_helper_with_global_effects_stays_with_every_test_of_mocha() {
    let helper = |code| {
        named_by_one("test/setup.js", "require('./setup')")
            .with(&[("package.json", r#"{"scripts":{"test":"mocha"}}"#), ("test/setup.js", code)])
    };
    helper("\u{feff}beforeEach(reset)\r\n").assert_selects("test/setup.js", &[HOST, OWN]);
    helper("global.shop = {}").assert_selects("test/setup.js", &[HOST, OWN]);
    helper("exports.shop = {}").assert_selects("test/setup.js", &[OWN]);
}
