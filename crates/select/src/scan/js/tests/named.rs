//! Tests of the dependencies that are not imports: paths, processes, mocks and snapshots.

use super::{JEST, Sample, TEST, VITEST, ignores, links};

#[test]
fn paths_name_data() {
    for code in [
        "read(path.join(__dirname, 'data', 'stock.csv'))",
        "read(__dirname + '/data/stock.csv')",
        "read(`${import.meta.dirname}/data/stock.csv`)",
        "read(new URL('data/stock.csv', import.meta.url))",
        "read('test/data/stock.csv')",
        "const here = dirname(fileURLToPath(import.meta.url)); read(resolve(here, './data/stock.csv'))",
        "read(join(process.cwd(), 'test', 'data', 'stock.csv'))",
        "read(join(root, 'data', 'stock.csv'))",
        "read(join(__dirname, 'data', `${name}.csv`))",
        "read((0, path_1.join)(__dirname, 'data/stock.csv'))",
    ] {
        links(&[], code, "test/data/stock.csv");
        ignores(&[("test/data/stock.csv", "")], code, "test/data/other.json");
    }
    links(&[], "fs.readdirSync('queries')", "queries/1.sql");
    links(&[], "fs.readFileSync('VERSION')", "VERSION");
    ignores(&[], "const root = join(__dirname, '..'); mkdirSync(join(os.tmpdir(), 'src'))", "src/a.js");
    ignores(&[], "let tmpDir; mkdirSync(join(tmpDir, 'src'))", "src/a.js");
}

#[test]
fn the_same_file_in_each_sibling_is_a_link() {
    for code in ["fs.readFileSync(`../${name}/NOTES.md`)", "globSync('test/*/NOTES.md', { cwd })"] {
        links(&[], code, "test/core/NOTES.md");
        ignores(&[("test/core/NOTES.md", "")], code, "test/core/README.md");
    }
}

#[test]
fn workers_and_child_processes_are_links() {
    let manifest = r#"{"name":"tool","bin":{"show":"dist/cli.js"},"scripts":{"start":"node src/cli.ts"}}"#;
    for code in [
        "new Worker(new URL('../src/cli.js', import.meta.url))",
        "new Worker('./src/cli.ts')",
        "fork(join(__dirname, '../src/cli'))",
        "execFileSync(process.execPath, ['dist/cli.js', '--help'])",
        "execSync('FOO=1 node --no-warnings src/cli.ts --help')",
        "const root = join(__dirname, '..'); execSync(`node ${root}/src/cli ${flags}`)",
        "run('tsx src/cli.ts')",
        "await $`node src/cli.ts`",
        "spawn('show', ['--help'])",
        "execa('npx', ['show'])",
        "execSync('npm run start')",
        "spawnSync('node', [join(root, manifest.bin.show)])",
    ] {
        links(&[("package.json", manifest)], code, "src/cli.ts");
    }
    links(&[("package.json", r#"{"main":"src/cli.js"}"#)], "spawn('node', ['.'])", "src/cli.js");
}

#[test]
fn manual_mocks_reach_the_tests_that_get_them() {
    let rates = ("src/rates.js", "require('fs')");
    links(&[JEST, rates], "jest.mock('../src/rates')", "src/__mocks__/rates.js");
    links(&[VITEST, rates], "vi.mock('../src/rates.js')", "src/__mocks__/rates.ts");
    ignores(&[JEST, rates], "require('../src/rates')", "src/__mocks__/rates.js");
    links(
        &[JEST, rates, ("jest.config.json", r#"{"automock":true}"#)],
        "require('../src/rates')",
        "src/__mocks__/rates.js",
    );
    links(&[JEST, ("src/api.js", "require('axios')")], "require('../src/api')", "__mocks__/axios.js");
    links(&[JEST], "require('@scope/api')", "src/__mocks__/@scope/api.js");
    links(&[JEST], "jest.mock('node:fs')", "__mocks__/fs.js");
    ignores(&[JEST], "require('fs')", "__mocks__/fs.js");
}

#[test]
fn snapshots_belong_to_their_test() {
    for snapshot in
        ["test/__snapshots__/a.test.ts.snap", "test/snapshots/a.test.ts.md", "test/a.test.ts.snapshot"]
    {
        Sample::new(&[(TEST, ""), ("test/b.test.ts", ""), (snapshot, "")]).assert_selects(snapshot, &[TEST]);
    }
}

#[test]
fn patterns_name_modules_and_the_source_of_build_output() {
    links(&[], "connect({ entities: [__dirname + '/**/*.entity{.ts,.js}'] })", "test/users/user.entity.ts");
    links(&[], "connect({ entities: ['dist/**/*.entity.js'] })", "src/users/user.entity.ts");
}

#[test]
fn code_in_a_string_imports() {
    links(&[], "eval(`const fee = require('../src/fee')`)", "src/fee.js");
}

#[test]
fn the_config_package_reads_its_folder() {
    links(
        &[("package.json", r#"{"dependencies":{"config":"3"}}"#)],
        "require('config')",
        "config/default.js",
    );
}

#[test]
fn auto_imports_go_by_name() {
    let nuxt = ("package.json", r#"{"dependencies":{"nuxt":"3"}}"#);
    let page = ("Page.vue", "<script setup>useCartStore()</script><template><base-button /></template>");
    links(&[nuxt, page], "import '../Page.vue'", "components/base/Button.vue");
    links(&[nuxt, page], "import '../Page.vue'", "stores/cart.ts");
    ignores(&[nuxt, page], "import '../Page.vue'", "components/Card.vue");
    ignores(&[page], "import '../Page.vue'", "stores/cart.ts");
}

#[test]
fn an_index_that_lists_its_folder_loads_the_modules_there() {
    for folder in ["__dirname", "new URL('.', import.meta.url)", "dirname(fileURLToPath(import.meta.url))"] {
        let index = format!("readdirSync({folder}).map(toPath).forEach((file) => require(file))");
        links(&[("models/index.js", &index)], "require('../models')", "models/user.js");
    }
}

#[test]
fn data_on_a_search_path_is_found_by_its_name() {
    links(&[], "render('mail/welcome.html')", "src/texts/mail/welcome.html");
}
