//! Tests of the files that select nothing because only tools and people read them.

use serde_json::json;

use super::{HOST, OWN, Sample};

/// A package with a computed `require`, which [`HOST`] reaches, and a module that only [`OWN`] does.
fn shop() -> Sample {
    Sample::new(&[
        ("package.json", r#"{"name":"shop","dependencies":{"dayjs":"1","@img/sharp-linux":"1"}}"#),
        ("src/load.js", "module.exports = (name) => require(name)"),
        ("src/sum.js", ""),
        (HOST, "require('../src/load')"),
        (OWN, "require('../src/sum')"),
    ])
}

#[test]
fn the_files_of_tools_select_nothing() {
    let paths =
        "eslint.config.js .prettierrc.cjs knip.json mkdocs.yml .devcontainer/devcontainer.json license
        release.config.js Dockerfile docs/conf.js .github/scripts/label.js site/.vitepress/theme/main.css
        examples/basic/index.js examples/basic/input.csv packages/docs-v1/index.html requirements/docs.txt";
    for path in paths.split_whitespace() {
        shop()
            .with(&[(path, "require('shop/src/sum')")])
            .assert_selects(path, &[])
            .assert_selects("src/sum.js", &[OWN]);
    }
}

#[test]
fn a_test_that_names_or_runs_a_tool_depends_on_its_settings() {
    let config = ("eslint.config.js", "require('./src/sum')");
    for code in ["require('eslint')", "execSync('npx eslint --version')", "execSync('npm run lint')"] {
        Sample::new(&[
            config,
            ("package.json", r#"{"scripts":{"lint":"eslint"},"dependencies":{"eslint":"9"}}"#),
        ])
        .with(&[("src/sum.js", ""), (HOST, code), (OWN, "require('../src/sum')")])
        .assert_selects(config.0, &[HOST])
        .assert_selects("src/sum.js", &[OWN]);
    }
    shop().with(&[config, (OWN, "read('eslint.config.js')")]).assert_selects(config.0, &[OWN]);
    for code in ["import mkdocs.config", "import subprocess\nsubprocess.run(['mkdocs', 'build'])"] {
        Sample::new(&[("mkdocs.yml", ""), ("test_docs.py", code), ("test_other.py", "")])
            .assert_selects("mkdocs.yml", &["test_docs.py"]);
    }
    let in_docker = json!({ "runners": [{ "command": "docker compose run tests {file}" }] });
    shop().with(&[("Dockerfile", "")]).settings(in_docker).assert_selects("Dockerfile", &[HOST, OWN]);
}

#[test]
fn a_side_folder_counts_once_something_outside_uses_it() {
    let examples = shop().with(&[("examples/a.js", ""), ("examples/b.js", ""), ("examples/b.csv", "")]);
    for code in ["require('../examples/a')", "test('runs', () => run('examples', name))"] {
        let sample = examples.clone().with(&[(OWN, code)]);
        sample.assert_selects("examples/b.js", &[HOST]).assert_selects("examples/b.csv", &[HOST, OWN]);
    }
    let inner = "examples/b.test.js";
    examples
        .with(&[(inner, "require(name)")])
        .assert_selects("examples/b.js", &[inner])
        .assert_selects("examples/b.csv", &[inner]);
}

#[test]
fn a_guess_does_not_lead_into_a_docs_site() {
    let theme = "docs/.vitepress/theme/index.js";
    for code in ["read(join(folder, 'index.js'))", "import '~/none'"] {
        shop().with(&[(theme, ""), (OWN, code)]).assert_selects(theme, &[]);
    }
}

#[test]
fn a_picture_that_only_illustrates_selects_nothing() {
    let readme =
        "\u{feff}![a](assets/caf%C3%A9%20shot.PNG)\r\n<img src='src/shown.png'> ![](public/shown.svg)\r\n";
    let sample = shop().with(&[("README.md", readme)]);
    for path in ["assets/café shot.PNG", "logo.svg", "media/tour.gif", "logos/Logo.pdf"] {
        sample.clone().with(&[(path, "")]).assert_selects(path, &[]);
    }
    for path in ["assets/sprite.png", "src/shown.png", "public/shown.svg", "test/logo.png", "media/list.csv"]
    {
        sample.clone().with(&[(path, "")]).assert_selects(path, &[HOST, OWN]);
    }
    let served = [("media/tour.gif", ""), ("src/sum.js", "app.use(express.static('media'))")];
    sample.with(&served).assert_selects("media/tour.gif", &[HOST, OWN]);
}

#[test]
fn a_computed_name_does_not_tie_the_package_together() {
    for user in ["src/index.js", "bin/shop.js", "rollup.config.js", "src/sum.stories.js"] {
        let sample = shop().with(&[(user, "require('shop/src/sum')")]);
        sample.assert_selects("src/sum.js", &[OWN]).assert_selects(user, &[HOST]);
    }
    let config = |code| shop().with(&[("tailwind.config.js", code)]);
    config("module.exports = { content: ['./src/**/*.js'] }")
        .assert_selects("src/sum.js", &[OWN])
        .assert_selects("tailwind.config.js", &[HOST]);
    config("require('./src/sum')").assert_selects("src/sum.js", &[HOST, OWN]);
    let index = shop().with(&[("src/index.js", "require('./sum')")]);
    index.clone().with(&[(HOST, "require(entry)")]).assert_selects("src/sum.js", &[HOST, OWN]);
    index.with(&[("src/load.js", "fork(script)")]).assert_selects("src/sum.js", &[HOST, OWN]);
}

#[test]
fn a_name_that_is_surely_of_another_package_loads_no_code() {
    let loading = |code| shop().with(&[("src/load.js", code), ("src/spare.js", "")]);
    for code in [
        "require(`eslint-plugin-${name}`)",
        "require('dayjs/locale/' + name)",
        "require(`@img/sharp-${platform}`)",
        "import(`node:${name}`)",
        "require(`${name}/package.json`)",
        "for (const name of ['dayjs', 'pg']) try { require(name) } catch {}",
        "const DRIVERS = ['dayjs']; DRIVERS.map((name) => require(name))",
    ] {
        loading(code).assert_selects("src/spare.js", &[]);
    }
    for code in [
        "require(`@/${name}`)",
        "require(`unknown/${name}`)",
        "const names = ['dayjs']; names.push(more); for (const name of names) require(name)",
        "['dayjs'].map((name) => { name = other; require(name) })",
        "['dayjs'].map((name) => (name) => require(name))",
    ] {
        loading(code).assert_selects("src/spare.js", &[HOST]);
    }
}
