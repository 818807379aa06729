//! Tests of the Go scanner on small in-memory projects.

use crate::scan::testing::Sample;

const TEST: &str = "package x\nfunc TestIt(t *testing.T) {}\n";
const FEES: &[&str] = &["fees/a_test.go", "fees/b_test.go"];
const FEES_AND_TILL: &[&str] = &["fees/a_test.go", "fees/b_test.go", "till/till_test.go"];

fn shop() -> Sample {
    Sample::new(&[
        ("go.mod", "module example.com/shop\n\ngo 1.24\n"),
        ("fees/fees.go", "package fees\n"),
        ("fees/a_test.go", TEST),
        ("fees/b_test.go", "package fees_test\nimport \"example.com/shop/fake\"\nfunc ExampleFee() {}\n"),
        ("fake/fake.go", "package fake\n"),
        ("till/till.go", "package till\nimport (\n\t\"fmt\"\n\t_ `example.com/shop/fees`\n)\n"),
        ("till/till_test.go", TEST),
        ("fees/tax/tax_test.go", TEST),
    ])
}

#[test]
fn a_package_reaches_its_tests_and_its_importers() {
    for file in ["fees/fees.go", "fees/fees_windows.go", "fees/add_amd64.s", "fees/add.h"] {
        shop().with(&[(file, "package fees\n")]).assert_selects(file, FEES_AND_TILL);
    }
    shop().assert_selects("till/till.go", &["till/till_test.go"]);
}

#[test]
fn test_files_are_compiled_together_and_are_no_part_of_the_package() {
    let sample = shop().with(&[("fees/export_test.go", "package fees\n"), ("fees/testdata/in/a.txt", "")]);
    for file in ["fees/a_test.go", "fees/export_test.go", "fake/fake.go", "fees/testdata/in/a.txt"] {
        sample.assert_selects(file, FEES);
    }
}

#[test]
fn the_go_command_decides_which_files_are_tests() {
    let skipped = ["_old/a_test.go", "fees/_a_test.go", "fees/testdata/a_test.go", "vendor/x/a_test.go"];
    assert_eq!(shop().with(&skipped.map(|path| (path, TEST))).tests(), shop().tests());
}

#[test]
fn finds_other_modules_of_the_repository() {
    let sample = Sample::new(&[
        ("app/go.mod", "module app\n"),
        ("app/a_test.go", "package a\nimport \"example.com/lib/v2/money\"\nfunc TestIt() {}\n"),
        ("lib/go.mod", "// A library.\r\nmodule \"example.com/lib/v2\" // Deprecated\r\n"),
        ("lib/money/money.go", "package money\n"),
    ]);
    sample.assert_selects("lib/money/money.go", &[]);
    for config in [
        ("go.work", "go 1.24\nuse (\n\t./app\n\t./lib\n)\n"),
        ("app/go.mod", "module app\nreplace example.com/lib/v2 => ../lib"),
        (
            "app/go.mod",
            "module app\nreplace (\n\ta.b/c => a.b/d v1.0.0\n\texample.com/lib/v2 v2.0.0 => ../lib // why\n)\n",
        ),
    ] {
        let sample = sample.clone().with(&[config]);
        sample
            .assert_selects("lib/money/money.go", &["app/a_test.go"])
            .assert_selects("lib/go.mod", &["app/a_test.go"]);
    }
    let vendored = "app/vendor/example.com/lib/v2/money/money.go";
    sample.with(&[(vendored, "package money\n")]).assert_selects(vendored, &["app/a_test.go"]);
}

#[test]
fn finds_packages_without_a_module() {
    let mut sample = shop();
    sample.files.remove("go.mod");
    sample.assert_selects("fees/fees.go", FEES_AND_TILL);
}

#[test]
fn finds_embedded_and_named_files() {
    for (code, file) in [
        ("import _ \"embed\"\n//go:embed a.txt \"b c.md\"\nvar s string", "fees/b c.md"),
        ("//go:embed all:static\nvar f embed.FS", "fees/static/css/.a.css"),
        ("//go:embed sql/[0-9]*.sql\r\nvar f embed.FS", "fees/sql/1.sql"),
        ("var p = filepath.Join(root, \"conf\", name)", "conf/a.ini"),
        ("var p = fmt.Sprintf(\"../conf/%s.ini\", name)", "conf/a.ini"),
        ("// #include \"add.h\"\nimport \"C\"", "native/include/add.h"),
    ] {
        let sample = shop().with(&[("fees/fees.go", &format!("package fees\n{code}\n")), (file, "")]);
        sample.assert_selects(file, FEES_AND_TILL);
    }
}

#[test]
fn a_test_depends_on_the_command_that_it_builds() {
    for target in ["../cmd/shop", "./cmd/...", "example.com/shop/cmd/shop"] {
        let test = format!("package e2e\nfunc TestIt() {{ exec.Command(\"go\", \"run\", \"{target}\") }}\n");
        shop()
            .with(&[
                ("e2e/a_test.go", &test),
                ("cmd/shop/main.go", "package main\nimport \"example.com/shop/till\"\n"),
            ])
            .assert_selects("till/till.go", &["e2e/a_test.go", "till/till_test.go"]);
    }
}

#[test]
fn half_written_code_loses_no_test() {
    for code in ["import (\n\"example.com/shop/fees\n", "import \"example.com/shop/fees\"\nfunc f( {"] {
        let sample = shop().with(&[("till/till.go", &format!("package till\n{code}"))]);
        sample.assert_selects("fees/fees.go", FEES_AND_TILL);
    }
}

#[test]
fn a_file_url_names_a_folder() {
    let test = "package a\nfunc TestA(t *testing.T) { migrate.New(\"file://../schema\") }";
    Sample::new(&[("go.mod", "module m"), ("schema/1.sql", ""), ("a/a_test.go", test)])
        .with(&[("b/b_test.go", "package b\nfunc TestB(t *testing.T) {}")])
        .assert_selects("schema/1.sql", &["a/a_test.go"]);
}

#[test]
fn a_folder_that_the_module_ignores_has_no_tests() {
    let test = "package a\nfunc TestA(t *testing.T) {}";
    let files = ["old/a_test.go", "a/old/a_test.go", "older/a_test.go", "a/web/b/a_test.go"];
    let sample = Sample::new(&files.map(|file| (file, test)))
        .with(&[("go.mod", "module m\r\nignore (\r\n\t./old\r\n\tweb\r\n)\r\n")]);
    assert_eq!(sample.tests(), ["a/old/a_test.go", "older/a_test.go"]);
}
