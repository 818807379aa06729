//! Tests of the links and doubts that are added when the graph is assembled.

mod conventions;
mod folders;
mod schemas;
mod tools;

use crate::scan::testing::Sample;

const HOST: &str = "test/host.test.js";
const OWN: &str = "test/own.test.js";

/// A loader, its test with `code` in it, and `plugin`, which has a test of its own.
fn host(code: &str, plugin: &str) -> Sample {
    Sample::new(&[
        ("src/load.js", "module.exports = (name) => require(name)"),
        (HOST, &format!("const load = require('../src/load'); test('loads', () => {code})")),
        (plugin, ""),
        (OWN, &format!("require('../{plugin}')")),
    ])
}

#[test]
fn a_computed_name_loads_the_module_that_a_test_spells() {
    for plugin in ["src/upper.js", "src/upper/index.ts"] {
        host("load('upper')", plugin).assert_selects(plugin, &[HOST, OWN]);
        host("load('lower')", plugin).assert_selects(plugin, &[OWN]);
        host("load('upper')", plugin).with(&[("src/load.js", "")]).assert_selects(plugin, &[OWN]);
    }
    Sample::new(&[
        ("load.py", "import_module(name)"),
        ("upper.py", ""),
        ("test_host.py", "import load\nload.by('upper')"),
        ("test_other.py", "import load"),
        ("test_own.py", "import upper"),
    ])
    .assert_selects("upper.py", &["test_host.py", "test_own.py"]);
}

#[test]
fn a_computed_name_loads_a_plugin_that_only_its_test_imports() {
    let plugin = "src/plugins/upper.js";
    let sample = host("load(process.env.PLUGIN)", plugin);
    sample.assert_selects(plugin, &[HOST, OWN]);
    let with_helper = [(plugin, "require('../letters')"), ("src/letters.js", "")];
    sample.clone().with(&with_helper).assert_selects("src/letters.js", &[HOST, OWN]);
    let imported = [("src/all.js", "require('./plugins/upper')"), (OWN, "require('../src/all')")];
    sample.with(&imported).assert_selects(plugin, &[OWN]);
}

#[test]
fn data_that_a_test_reaches_passes_on_the_code_that_it_names() {
    for (data, text) in [("page.html", "<script src='src/a.js'>"), ("etc/list.json", r#"["./src/a.js"]"#)] {
        let sample = Sample::new(&[(data, text), ("src/a.js", ""), (OWN, "require('../src/a')"), (HOST, "")]);
        sample.assert_selects("src/a.js", &[OWN]);
        sample.with(&[(HOST, &format!("read('{data}')"))]).assert_selects("src/a.js", &[HOST, OWN]);
    }
    Sample::new(&[
        ("logging.yaml", "class: shop.logs.RotatingHandler"),
        ("src/shop/logs.py", ""),
        ("test_app.py", "open('logging.yaml')"),
        ("test_other.py", ""),
    ])
    .assert_selects("src/shop/logs.py", &["test_app.py"]);
}

#[test]
fn a_migration_selects_its_package_but_its_imports_do_not() {
    Sample::new(&[("db/migrations/1.js", "require('../model')"), ("db/model.js", "")])
        .with(&[(HOST, ""), (OWN, "require('../db/model')")])
        .assert_selects("db/migrations/1.js", &[HOST, OWN])
        .assert_selects("db/model.js", &[OWN]);
}

#[test]
fn browser_tests_do_not_select_unit_tests() {
    Sample::new(&[("vitest.config.js", "export default { test: { include: ['test/*.js'] } }"), (OWN, "")])
        .with(&[("e2e/login.spec.js", ""), ("test/cases/login.js", "")])
        .assert_selects("e2e/login.spec.js", &[])
        .assert_selects("test/cases/login.js", &[OWN]);
}

#[test]
fn a_frameworks_config_selects_its_tests() {
    for config in ["next.config.mjs", "svelte.config.js", "postcss.config.cjs", "karma.conf.js"] {
        Sample::new(&[(config, ""), (OWN, "")]).assert_selects(config, &[OWN]);
    }
}
