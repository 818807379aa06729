use super::Meaning;

fn code(name: &str, text: &str) -> u128 {
    Meaning::of(name, text).unwrap_or_else(|| panic!("{text} has no meaning")).code
}

#[test]
fn what_a_formatter_changes_keeps_the_meaning() {
    for (name, before, after) in [
        ("a.js", "const a = {'b':1.0,c:'d'}", "const a = {\r\n  b: 1,\r\n  c: \"d\",\r\n};\r\n"),
        ("a.js", "f(x=>(x+1));;new A", "/** Calls. @param x Any. */\nf((x) => x + 1) // Once.\nnew A()"),
        ("a.js", "a();[1].map(b)", "a()\n;[1].map(b)"),
        (
            "a.ts",
            "type A = 'a'|'b'; interface B { a: 1, b: 2 }",
            "type A =\n | \"a\"\n | \"b\"\ninterface B { a: 1; b: 2 }",
        ),
        ("a.tsx", "<p a='b'>one two<b/></p>", "(<p a=\"b\">\n  one\n  two\n  <b />\n</p>)"),
        ("a.js", "a", "// Ask @alice: #12 needs global state, and webpack too.\na"),
        ("a.py", "a", "# note: the encoding is fixed. Return type: int\na"),
        (
            "a.go",
            "package a\nimport (\"os\"; \"fmt\")\n//adds\nfunc f() { if (b>1) { c(); d() }; }",
            "package a\nimport (\n\"fmt\"\n\"os\"\n)\n// adds\nfunc f() {\nif b > 1 {\nc()\nd()\n}\n}\n",
        ),
        (
            "a.rs",
            "use b::{d,c}; use a; fn f(){match a{1=>{(2)} _=>g(|x|{x},vec![1,2])}}",
            "use a; use b::{c, d}; fn f() { match a { 1 => 2, _ => g(|x| x, vec![1, 2,]), } }",
        ),
        ("a.json", "{\"a\":[1]}", "{\n  \"a\": [1]\n}\n"),
        (
            "a.py",
            "x = {'a':(1)}\ndef f(a,b): return 'c' 'd'",
            "x = {\"a\": 1}  # Why.\n\n\ndef f(\n  a,\n  b,\n):\n  '''New.'''\n  return \"cd\"",
        ),
        (
            "a.go",
            "package a\nvar b = []int{1,2}",
            "// Package a.\npackage a\n\nvar b = []int{\n\t1,\n\t2,\n}\n",
        ),
        ("a.rs", "fn f(a:u8,b:u8){g(a,b)}", "// Why.\nfn f(\n a: u8,\n b: u8,\n) {\n g(a, b)\n}\n"),
    ] {
        assert_eq!(code(name, before), code(name, after), "{after}");
    }
}

#[test]
fn no_two_programs_share_a_meaning() {
    let javascript = "a | b § a || b § a |= b § a ||= b § a = b § a, b § a; b § a(b) § a\n(b); c § a * (b + c) § \
        a * b + c § [a,,] § [a] § [,a] § for(a;;); § for(;a;); § for(;;a); § (a?.b).c § a?.b.c § a.b.c § \
        function f(){return a} § function f(){return\na} § async function f(){} § function* f(){} § \
        function f(){} § let a § var a § 'a b' § 'ab' § ('ab') § 'a;b' § `a b` § `a  b` § /a b/ § /ab/ § /ab/g § \
        1 § 1n § ({a}) § ({a: a}) § ({['a']: a}) § ({'a;': a}) § class A{static a} § class A{statica} § \
        class A{static;a} § if(a);b § if(a)b § a++\nb § a\n++b § <p>a b</p> § <p>a  b</p> § <p>a b </p> § \
        new a.b() § new a().b § /* @jsx h */ a § /* @__PURE__ */ a § /* webpackIgnore: true */ a § a § \
        // eslint-disable\na § #!/bin/a\na § import 'a'; import 'b' § import 'b'; import 'a'";
    let typescript = "let a: A § let a: B § let a: A | B § let a: (A | B)[] § let a: A | B[] § enum A {} § \
        const enum A {} § import type {A} from 'a' § import {A} from 'a' § class A {constructor(a){}} § \
        class A {constructor(private a){}} § // @ts-expect-error\na; b § a; // @ts-expect-error\nb § a; b § \
        /// <reference types='a' />\na; b";
    let python = "a = 1 § a = 1.0 § a = True § a = (1,) § a = b'1' § a = '1' § a: int = 1 § a: str = 1 § \
        if a:\n b\n c § if a:\n b\nc § f'{a=}' § f'{a = }' § a = 1 # type: int § # coding: latin-1\na = 1 § \
        a = 1 # noqa § def f():\n '>>> a' § def f():\n '>>> b' § @app.get\ndef f():\n 'a' § @app.get\ndef f():\n 'b'";
    let go = "package a\nfunc f() { for a();; {} } § package a\nfunc f() { for ;;a() {} } § package a § //go:build x\npackage a § package a\nvar b = \"c d\" § package a\nvar b = \"cd\" § \
        package a\nvar b = `c ` § package a\nvar b = `c` § package a\nfunc f(a, b c) § package a\nfunc f(a, b, c)";
    let rust = "macro_rules! m { () => {} } use m; § use m; macro_rules! m { () => {} } § \
        fn f((a,): B) {} § fn f((a): B) {} § type A = (B,); § type A = (B); § fn f() { (a.b)() } § \
        fn f() { a.b() } § fn f() { (a + b) * c } § fn f() { a + b * c } § #[cfg(a)] use b; use c; § \
        #[cfg(a)] use c; use b; § fn f() { || { a; } } § fn f() { || a } § const A: B = (1); § const A: B = (1,); § /// Doc.\nconst A: B = (1); § m!(a, b); § m!(a b); § \
        m!(a b,); § fn f() { a } § fn f() { a; } § const A: B = ' '; § const A: B = 'a'; § m!(\"a b\"); § m!(\"ab\");";
    for (name, programs) in
        [("a.js", javascript), ("a.ts", typescript), ("a.py", python), ("a.go", go), ("a.rs", rust)]
    {
        let mut seen = std::collections::HashMap::new();
        for program in programs.split(" § ") {
            assert_eq!(seen.insert(code(name, &format!("{program}\n")), program), None, "{program}");
        }
    }
}

#[test]
fn a_file_whose_layout_may_matter_has_no_meaning() {
    for (name, text) in [
        ("a.js", "const a"),
        ("a.js", "a("),
        ("a.json", "{} // b"),
        ("a.py", "# /// script\n# ///"),
        ("a.go", "package a\n// int b;\nimport \"C\"\n"),
        ("a.go", "package a\nfunc Example() {\n// Output: a\n}\n"),
        ("a.rs", "const A: u32 = line!();"),
        ("a.vue", "<script></script>"),
    ] {
        assert_eq!(Meaning::of(name, text), None, "{text}");
    }
}
