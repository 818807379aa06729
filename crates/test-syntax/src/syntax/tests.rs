//! Tests that a language's own parser and tree-sitter give the same tree for common code, so that a syntax error in one part of
//! a file does not change how the rest is judged.

use super::{File, Node, Role, scan, tree_sitter};
use crate::dialect;

const JAVASCRIPT: &str = r#"'use strict'
import 'a'
import b, { c, d as e, 'f g' as f } from 'b'
import g, * as h from "c";
import {} from 'd'
export * from 'e'
export * as i from 'f'
export { b, c as j }
export { k as l } from 'g'
export const m = 1, [n, , o = 2, ...p] = [1n, /x/g, null, undefined, ...q]
export default async function* r(s, t = 1, { u, v = 2, w: x, [y]: z, ...rest }, ...more) {
  /* déjà vu */ yield* await s // another
  label: for (const a of t) for (b in c) if (a) continue label; else if (b) break; else throw new Error
  for (let i = 0, j; i < 1; i++) do { debugger } while (!i)
  while (typeof a === 'x' && (b ?? c)) switch (a) { case 1: case 2: a(); break; default: return }
  try { ({ a, b = 1, c: d.e, ...f } = [g = 1, ...h] = i) } catch ({ message }) { a ||= b ? c : (d, e) } finally { ; }
  return { a, b: 1, 'c': 2, [d]: 3, e() {}, get f() {}, async *g() {}, ...h }
}
class A extends B.C { static { a() } constructor() { super(); this.#b } static #c() { return #c in this } }
a?.b?.[c]?.(d, ...e).f(tag`g${h`i${j}`}k`)
new a.b(import('c'), import.meta.url, async x => x, (a, b) => {}, function () {}, function* a() {}, class {})
const element = <a.b c="d" e={f} {...g} h><i />text{j}<></>{/* nothing */}</a.b>
"#;

const TYPESCRIPT: &str = "import type { A } from 'a'
export type B<T> = A | T[]
interface C<T> { a: T }
enum D { E, F = 1, 'g' = 2 }
namespace G { export const a = 1 }
function a<T extends A>(this: A, b: T, c?: string, { d }: A = {}, ...e: T[]): Promise<T>
const b: Map<string, A> = new Map<string, A>(c as A, d!.e, [1] as const, f<A>, (g: A): void => g<A>())
";

const PYTHON: &str = r#""""A module."""
import a, b.c as d
from ..e.f import (g as h, i)
from j import *
from . import k

@a.b(c)
@d
class A(B, metaclass=C):
    x: int = 1
    y = z = w = (0)

    async def f(self, a: int, b=1, c: str = "", *d: int, e, **f) -> None:
        global g
        async with a as b, c:
            await a(b, *c, d=(e), **(f))  # on the last line
            # à la fin
        # after it
        for (a, b), [c, *d] in e, f:
            continue
        else:
            del a[1:2, ::3]
    # between two methods

def g(*args, **kwargs):
    while (a := b) and (c or d or (e)) and not f:
        a(), b
        break
    if a < b <= c: pass
    elif -a + b: a += ...
    else: raise A from b
    try:
        assert a in b, f"{a} {b[0]}" 'c' r"d"
    except (A, B) as error:
        yield from (a for a in (b) if (c) if d)
    except:
        yield
    else:
        return {(a): (b), **c}, {a}, [1.5, None, True, b"d"], ()
    finally:
        a = f(a for a in b), [a for a in b], {a for a in b}, {a: b for a, b in c}
    return (lambda a, b=1: a if b else c), (lambda: 0)
"#;

fn described(file: &File) -> Vec<String> {
    let node = |it: Node| {
        let (indent, line) = (" ".repeat(it.ancestors().count()), it.text().lines().next());
        format!("{indent}{:?} {:?} {} {:?} {line:?}", it.role(), it.slot(), it.kind(), it.bytes())
    };
    // To oxc, the slash in a tag is a token of its own.
    let tokens = file.tokens(0..usize::MAX).flat_map(|token| match token {
        "</" => vec!["<", "/"],
        "/>" => vec!["/", ">"],
        token => vec![token],
    });
    let comments = file.comments(0..usize::MAX).map(|(_, it)| it);
    file.root().subtree().map(node).chain(tokens.chain(comments).map(String::from)).collect()
}

fn read<T: Send>(path: &str, text: &str, inspect: impl FnOnce(&File) -> T + Send) -> T {
    File::read(path, text, dialect::of(path).unwrap(), |file| inspect(&file)).unwrap()
}

const SAMPLES: [(&str, &str); 3] = [("a.jsx", JAVASCRIPT), ("a.ts", TYPESCRIPT), ("a.py", PYTHON)];

#[test]
fn both_parsers_give_one_tree() {
    for (path, text) in SAMPLES {
        let dialect = dialect::of(path).unwrap();
        let parse = || (dialect.parse_valid)(path, text).zip(tree_sitter::parse(path, text, dialect));
        let (own, (tolerant, has_error)) = scan::guarded(text, parse).unwrap();
        let [own, tolerant] = [own, tolerant].map(|it| described(&File::new(path, text, dialect, it)));
        assert!(!has_error, "{path}");
        assert_eq!(own.iter().zip(&tolerant).find(|(own, tolerant)| own != tolerant), None);
        assert_eq!(own.len(), tolerant.len(), "{path}");
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_change_no_node() {
    let nodes = |file: &File| {
        let node = |it: Node| (it.role(), it.line(), it.text().replace('\r', ""));
        file.root().subtree().skip(1).map(node).collect::<Vec<_>>()
    };
    for (path, text) in SAMPLES {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(read(path, &saved, nodes), read(path, text, nodes));
    }
}

#[test]
fn code_that_tree_sitter_misreads_has_its_true_shape() {
    let value = |text| {
        read("a.ts", text, |file| {
            let value = file.root().first().and_then(Node::value).unwrap();
            (value.role(), value.text().to_owned())
        })
    };
    assert_eq!(value("const a = b - c!.d"), (Role::Binary, "b - c!.d".into()));
    assert_eq!(value("const a = await b<C>(d)"), (Role::Call, "b<C>(d)".into()));
    assert_eq!(value("const a = await (0, b)(c); export {}"), (Role::Call, "(0, b)(c)".into()));
}

#[test]
fn the_tests_around_a_syntax_error_are_still_found() {
    for (path, text) in [
        ("a.js", "it('a', () => { const = 1 })\nit('b', () => {})"),
        ("a.py", "def test_a():\n    x = = 1\n\ndef test_b():\n    pass\n"),
    ] {
        let declared = crate::declared(path, text).unwrap();
        assert_eq!((declared.tests.len(), declared.has_syntax_error), (2, true), "{path}");
    }
}

#[test]
fn code_that_is_nested_past_the_limit_is_unreadable() {
    for (path, text) in [
        ("a.js", format!("a{}", " + a".repeat(2000))),
        ("a.ts", format!("a{}", ".b()".repeat(2000))),
        ("a.py", format!("a{}", " or a".repeat(2000))),
        ("a.py", format!("a{}", " = a".repeat(2000))),
    ] {
        read(path, &text, |file| {
            let deepest = file.root().subtree().max_by_key(|node| node.ancestors().count()).unwrap();
            assert_eq!((deepest.role(), deepest.ancestors().count()), (Role::Unreadable, 400), "{path}");
        });
    }
}

#[test]
fn a_test_is_edited_only_if_it_means_something_else() {
    let js = |code: &str| crate::declared("a.tsx", &format!("it('a', () => {{ {code} }})")).unwrap();
    let py = |code: &str| crate::declared("a.py", &format!("def test_a():\n {code}")).unwrap();
    let case = |pattern: &str| py(&format!("match a:\n  case {pattern}: pass"));
    for (index, (old, new, is_edited)) in [
        (js("f(a satisfies B<C,D>)"), js("f(a satisfies B<C, D>)"), false),
        (js("enum E { 'a' = 1 }"), js("enum E { \"a\" = 1 }"), false),
        (js("f(<p>a</p>)"), js("f(<p>\n  a\n</p>)"), false),
        (js("f(<p>{a}{b}</p>)"), js("f(<p>{a}\n{b}</p>)"), false),
        (js("f(<p>a {b}</p>)"), js("f(<p>a{b}</p>)"), true),
        (js("f(<p>{a} {b}</p>)"), js("f(<p>{a}{b}</p>)"), true),
        (case("(a, (b, c))"), case("a, (b, c)"), false),
        (case("(a, (b, c))"), case("((a, b), c)"), true),
        (case("A(b), c"), case("A(b, c),"), true),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(old.tests[0].fingerprint != new.tests[0].fingerprint, is_edited, "row {index}");
    }
}

#[test]
fn a_python_test_ends_after_the_comments_that_are_indented_as_its_body() {
    for (body, last_line) in [
        ("    pass ; # a", 2),
        ("    pass\n    # a\n\n      # b\n# c", 5),
        ("        pass\n\t# a", 3),
        ("\tpass\n # a", 2),
    ] {
        let text = format!("def test_a():\n{body}\n");
        let test = &crate::declared("a.py", &text).unwrap().tests[0];
        let expected = text.lines().take(last_line).collect::<Vec<_>>().join("\n");
        assert_eq!(&text[test.bytes.clone()], expected);
    }
}
