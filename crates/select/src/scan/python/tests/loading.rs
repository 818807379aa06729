//! Tests of the modules, commands and data that code names in strings.

use super::{Sample, TEST, assert_uses, shop};

#[test]
fn a_string_can_name_a_module() {
    assert_uses(
        "src/shop/loader.py",
        "src/shop/fees.py",
        "src/shop/cli.py",
        &[
            "importlib.import_module('shop.fees')",
            "import_module('.fees', __package__)",
            "import_module('.fees', package='shop')",
            "import_module('..fees', __name__)",
            "import_module(__name__.rpartition('.')[0] + '.fees')",
            "from importlib import import_module as load\nload(name='.fees', package=__spec__.parent)",
            "def f():\n  import_module(f'{TOP}.fees')\nTOP = 'shop'",
            "import_module('%s.%s' % ('shop', 'fees'))",
            "import_module('{}.{}'.format('shop', 'fees'))",
            "import_module('.'.join(['shop', 'fees']))",
            "import_module(f'{app}.fees')",
            "__import__('shop', fromlist=['fees'])",
            "@patch('shop.fees.Fee.rate')\ndef f(): pass",
            "monkeypatch.setattr(f'shop.fees.{name}', 1)",
            "BACKENDS = {'default': 'shop.fees:make()'}",
            "run([sys.executable, '-c', 'import sys; from shop import fees'])",
            "script = f'''\n  import shop.fees\n  print({x})\n'''",
            "name = 'fees'\nif x:\n  name = 'other'\nimport_module(name)",
        ],
    );
}

#[test]
fn a_computed_name_covers_the_package_that_it_starts_in() {
    assert_uses(
        "src/shop/plugins/registry.py",
        "src/shop/plugins/card.py",
        "src/shop/fees.py",
        &[
            "import_module(f'shop.plugins.{name}')",
            "import_module('shop.plugins.' + name)",
            "name = 'x'\ndef load(name):\n  import_module('.' + name, __package__)",
            "def load(kind):\n  name = f'{__package__}.{kind}'\n  return __import__(name)",
            "load(f'shop.plugins.{name}.Plugin')",
            "from shop import plugins\npkgutil.iter_modules(plugins.__path__)",
            "pkgutil.walk_packages([os.path.dirname(__file__)])",
            "for file in Path(__file__).parent.glob('*.py'): load(file)",
        ],
    );
}

#[test]
fn a_lazy_package_loads_what_it_lists() {
    assert_uses(
        "src/shop/__init__.py",
        "src/shop/fees.py",
        "src/shop/cli.py",
        &[
            "LAZY = {'Fee': '.fees'}\ndef __getattr__(name):\n  return import_module(LAZY[name], __name__)",
            "if TYPE_CHECKING:\n  from .fees import Fee\ndef __getattr__(name):\n  return import_module(find(name))",
            "__getattr__, __dir__, _ = lazy.attach(__name__, submod_attrs={'fees': ['Fee']})",
            "sys.modules[__name__] = _LazyModule(__name__, {'fees': ['Fee']})",
        ],
    );
    let stub = [
        ("src/shop/__init__.py", "lazy.attach_stub(__name__, __file__)"),
        ("src/shop/__init__.pyi", "from . import fees"),
    ];
    shop()
        .with(&stub)
        .with(&[(TEST, "import shop")])
        .assert_selects("src/shop/fees.py", &["tests/test_all.py", TEST]);
}

#[test]
fn code_that_nothing_reaches_selects_the_tests_of_a_computed_import() {
    for code in
        ["import_module(name)", "__import__(name)", "spec_from_file_location('x', path)", "exec(text)"]
    {
        shop().with(&[(TEST, code), ("src/shop/lone.py", "")]).assert_selects("src/shop/lone.py", &[TEST]);
    }
}

#[test]
fn follows_child_processes() {
    let by_module = [
        "run([sys.executable, '-m', 'shop', '--help'])",
        "check_call(f'{sys.executable} -m shop', shell=True)",
        "runpy.run_module('shop')",
    ];
    assert_uses(TEST, "src/shop/__main__.py", "src/shop/fees.py", &by_module);
    let by_command = [
        "import subprocess\ncommand = ['shop-cli', 'x']",
        "os.system('uv run shop-cli --help')",
        "shutil.which('shop-cli')",
        "run([python, '-m', 'shop.cli'])",
    ];
    assert_uses(TEST, "src/shop/cli.py", "src/shop/__main__.py", &by_command);
    let by_path = [
        "run([python, 'scripts/seed.py'])",
        "shell('python scripts/seed.py --all')",
        "ROOT = Path(__file__).resolve().parents[1]\nshell(f'python {ROOT}/scripts/seed.py')",
        "runpy.run_path(os.path.join(ROOT, 'scripts', 'seed.py'))",
    ];
    assert_uses(TEST, "scripts/seed.py", "src/shop/cli.py", &by_path);
}

#[test]
fn entry_points_are_loaded_by_their_group() {
    for config in [
        ("pyproject.toml", "[project.entry-points.'app.pay']\ncard = 'card:Card'"),
        ("pyproject.toml", "[tool.poetry.plugins.'app.pay']\ncard = 'card'"),
        ("setup.cfg", "[options.entry_points]\napp.pay =\n  card = card:Card [extra]"),
        ("setup.py", "setup(entry_points={'app.pay': ['card = card:Card']})"),
    ] {
        Sample::new(&[config, ("card.py", ""), (TEST, "entry_points(group='app.pay')")])
            .with(&[("tests/test_other.py", "entry_points(group='app.ship')")])
            .assert_selects("card.py", &[TEST]);
    }
}

#[test]
fn an_entry_point_that_is_picked_by_name_reaches_the_tests_that_spell_it() {
    let host = |body: &str| {
        Sample::new(&[
            ("pyproject.toml", "[project.entry-points.'app.pay']\nvisa = 'card:Card'"),
            ("host.py", &format!("def pay(name):\n  for it in entry_points(group='app.pay'):\n    {body}")),
            ("card.py", ""),
            ("tests/test_card.py", "import card"),
            (TEST, "import host\nhost.pay('visa')"),
            ("tests/test_other.py", "import host"),
        ])
    };
    host("if it.name == name: it.load()").assert_selects("card.py", &["tests/test_card.py", TEST]);
    host("it.load()").assert_selects("card.py", &["tests/test_card.py", TEST, "tests/test_other.py"]);
}

#[test]
fn a_package_that_lists_its_folder_loads_the_modules_there() {
    assert_uses(
        "src/shop/plugins/__init__.py",
        "src/shop/plugins/card.py",
        "src/shop/fees.py",
        &[
            "for it in os.listdir(dirname(__file__)): __import__(it[:-3])",
            "for it in Path(__file__).parent.iterdir(): import_module(name_of(it))",
        ],
    );
}

#[test]
fn finds_data_by_joined_paths_and_resources() {
    assert_uses(
        "src/shop/rates.py",
        "src/shop/data/rates.json",
        "src/shop/data/names.json",
        &[
            "(Path(__file__).parent / 'data' / 'rates.json').read_text()",
            "Path(__file__).with_name('data').joinpath('rates').with_suffix('.json')",
            "HERE = os.path.dirname(os.path.abspath(__file__))\nopen(os.path.join(HERE, 'data', 'rates.json'))",
            "open(dirname(__file__) + '/data/rates.json')",
            "open(join(dirname(__file__), os.pardir, 'shop', 'data', 'rates.json'))",
            "def f():\n  data = Path(__file__).parent / 'data'\n  return data / 'rates.json'",
            "open(settings.BASE / 'data' / 'rates.json')",
            "import importlib.resources\nimportlib.resources.files('shop') / 'data/rates.json'",
            "from importlib.resources import files\nfiles(__package__).joinpath('data', 'rates.json')",
            "from importlib import resources\nfrom . import data\nresources.read_text(data, 'rates.json')",
            "import pkgutil\npkgutil.get_data(__name__, 'data/rates.json')",
            "import shop\nPath(shop.__file__).parent / 'data' / 'rates.json'",
        ],
    );
}

#[test]
fn a_folder_stands_for_its_files_unless_it_only_starts_other_paths() {
    const CASES: &str = "CASES = Path(__file__).parent / 'cases'\n";
    let whole = ["CASES.iterdir()", "CASES / name", "CASES.rglob('*.txt')", "load(CASES)"];
    let whole = whole.map(|code| format!("{CASES}{code}"));
    assert_uses(TEST, "tests/cases/b.txt", "src/shop/fees.py", &whole.each_ref().map(String::as_str));
    let one = format!("{CASES}def test(tmp_path):\n  copy(CASES / 'a.txt', tmp_path / 'cases')");
    assert_uses(TEST, "tests/cases/a.txt", "tests/cases/b.txt", &[&one]);
}
