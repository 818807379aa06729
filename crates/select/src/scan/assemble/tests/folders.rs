//! Tests of the folders that code gives as plain strings.

use super::{HOST, OWN, Sample};

const BUTTON: &str = "src/parts/button.js";
const WALK: &str =
    "export const walk = (folder) => readdirSync(folder).flatMap((name) => walk(join(folder, name)))";

fn guarded_by(guard: &str, code: &str) -> Sample {
    let code = format!("test('guard', async () => {{}})\n{code}");
    Sample::new(&[("package.json", r#"{"dependencies":{"fast-glob":"3"}}"#), (BUTTON, ""), (guard, &code)])
        .with(&[(OWN, "import '../src/parts/button.js'"), ("test/walk.js", WALK)])
}

#[test]
fn a_script_depends_on_the_folders_that_it_lists() {
    let own_walk = |call| format!("{WALK}\n{call}");
    for code in [
        &*own_walk("walk('src')"),
        &own_walk("walk('./src/parts/')"),
        &own_walk("const ROOTS = ['lib', 'src']; ROOTS.flatMap(walk)"),
        &own_walk("walk('.')"),
        &own_walk("walk(process.cwd())"),
        &own_walk("walk(join(__dirname, '..'))"),
        "import { walk as sources } from './walk.js'; sources('src')",
        "for (const folder of ['lib', 'src']) readdirSync(folder, { recursive: true })",
        "readdirSync('.', { recursive: true })",
        "import fg from 'fast-glob'; fg.sync('src/**')",
        "import fg from 'fast-glob'; fg(['**/*.js'], { cwd: 'src' })",
        "globSync('**/*.js')",
        "execSync('git ls-files src')",
        "execSync('git ls-files | wc -l')",
        "execSync(`git grep -n 'a b'`)",
        "spawnSync('grep', ['-r', 'TODO', 'src/parts'])",
        "await $`find src -name '*.js'`",
    ] {
        guarded_by(HOST, code).assert_selects(BUTTON, &[HOST, OWN]);
    }
    let beside = "src/guard.test.js";
    for code in ["readdirSync('src', { recursive: true })", &own_walk("walk(__dirname)")] {
        guarded_by(beside, code).assert_selects(BUTTON, &[beside, OWN]);
    }
}

#[test]
fn a_string_alone_lists_nothing() {
    for code in [
        "image.getAttribute('src')",
        "readdirSync(join(__dirname, 'cases')); expect(key).toBe('src')",
        "execSync('git add .'); execSync('npm run src'); execSync('git ls-files test')",
        "globSync('**/*.js', { cwd: tmpDir })",
        "globSync('src/**/*.css')",
        "readdirSync('.')",
    ] {
        guarded_by(HOST, code).assert_selects(BUTTON, &[OWN]);
    }
}

#[test]
fn what_a_listed_file_imports_only_counts_if_it_may_be_loaded() {
    let tone = [(BUTTON, "import '../../lib/tone.js'"), ("lib/tone.js", "")];
    let walking =
        |action| guarded_by(HOST, &format!("{WALK}\nfor (const file of walk('src')) {action}(file)"));
    walking("read").with(&tone).assert_selects("lib/tone.js", &[OWN]);
    walking("import").with(&tone).assert_selects("lib/tone.js", &[HOST, OWN]);
}

#[test]
fn the_product_lists_its_own_folders_but_not_those_of_its_users() {
    let product = |folder| {
        let code = format!("{WALK}\nwalk('{folder}')");
        guarded_by(HOST, "import '../lib/load.js'").with(&[("lib/load.js", &code)])
    };
    product("src").assert_selects(BUTTON, &[OWN]);
    product("jobs")
        .with(&[("jobs/mail.js", ""), (OWN, "import '../jobs/mail.js'")])
        .assert_selects("jobs/mail.js", &[HOST, OWN]);
}

#[test]
fn python_depends_on_the_folders_that_it_lists() {
    const WALK: &str = "def sources(folder):\n    return [name for _, _, name in os.walk(folder)]\n";
    let tests = ["tests/test_guard.py", "tests/test_own.py"];
    let sample = |code: &str| {
        Sample::new(&[
            ("shop/fees.py", ""),
            (tests[0], code),
            (tests[1], "import shop.fees"),
            ("tests/tree.py", WALK),
        ])
    };
    for code in [
        &*format!("{WALK}sources('shop')"),
        &format!("{WALK}ROOT = Path(__file__).resolve().parents[1]\nsources(ROOT)"),
        "from tree import sources\nsources('shop')",
        "for name in ('shop', 'lib'):\n    Path(name).rglob('*.py')",
        "os.walk('.')",
        "os.walk(os.path.dirname(os.path.dirname(__file__)))",
        "Path.cwd().rglob('*.py')",
        "glob.glob('**/*.py', recursive=True)",
        "subprocess.check_output(['git', 'ls-files', 'shop'])",
        "subprocess.run('git ls-files'.split())",
        "subprocess.run([sys.executable, '-m', 'mypy', 'shop'])",
        "os.system('grep -r TODO shop')",
    ] {
        sample(code).assert_selects("shop/fees.py", &tests);
    }
    for code in
        ["assert name == 'shop'", "ast.walk(tree)\nname = 'shop'", "tmp_path.rglob('*.py')\nname = 'shop'"]
    {
        sample(code).assert_selects("shop/fees.py", &tests[1..]);
    }
}
