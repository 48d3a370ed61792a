//! The names that an import of a whole module takes, and those that `*` passes on.

use wyx_engine::lang::{self, with_parser_stack};

/// The names of the first import, which must not depend on how much of the file is parsed.
fn names(path: &str, text: &str) -> String {
    let read = |text: &str| {
        let imports = lang::parse_imports(path, text);
        imports.list[0].names().collect::<Vec<_>>().join(" ")
    };
    let padding = "\nfunction pad() { return 1 }".repeat(200);
    let padded = match text.split_once("</script>") {
        Some((script, rest)) => format!("{script}{padding}</script>{rest}"),
        None => format!("{text}{padding}"),
    };
    assert_eq!(read(text), read(&padded), "{text}");
    read(text)
}

#[test]
fn a_namespace_gives_the_members_in_use() {
    for (code, expected) in [
        ("o.wipe(); o.add(o.wipe)", "add wipe"),
        ("o?.a; o['b']; o?.[\"c\"]; o\n  // note\n  .d; o . é", "a b c d é"),
        ("let a: o.T<typeof o.b>; import C = o.C", "C T b"),
        ("f(<o.X a={o.b}>o.text</o.X>, `${o.c} o.text`, ...o.d)", "X b c d"),
        ("const { a, b: c, 'd': e = o.f } = o;", "a b d f"),
        ("function f() {\n  const { a } = o\n  return a\n}", "a"),
        ("o.a; // o.b, o.\no.c; /* o */ f('o.d', /o.e/)", "a c"),
        ("o.a; p.o.b; p?.o; oo.c; $o.d; o1.e; class A { #o = this.#o.f }", "a"),
    ] {
        let text = format!("import * as o from './o';\n{code}");
        assert_eq!(names("a.tsx", &text), expected, "{code}");
    }
}

#[test]
fn a_namespace_that_is_used_whole_or_shadowed_keeps_its_star() {
    assert_eq!(names("a.ts", "import * as o from './o'"), "*");
    for code in [
        "f(o)",
        "export { o }",
        "export default o",
        "f({ ...o })",
        "type T = keyof typeof o",
        "o[key]",
        "o['a' + b]",
        "const { a, ...rest } = o",
        "const { [key]: a } = o",
        "const { a } = o || p",
        "f(({ a } = o) => a)",
        "function f(o) { o.local() }",
        "f(o => o.local)",
        "function f(o?: T) { o.local }",
        "{ const { o } = p; o.local }",
        "for (const o of p) o.local",
        "try {} catch (o) { o.local }",
        "namespace n { namespace o.local {} }",
        "f(\u{a0}o\u{a0})",
        "f(`unclosed ${",
    ] {
        let text = format!("import * as o from './o';\no.a();\n{code}");
        assert_eq!(names("a.ts", &text), "*", "{code}");
    }
}

#[test]
fn every_way_to_name_a_module_is_followed() {
    for (path, text, expected) in [
        ("a.js", "const o = require('./o'); o.a()", "a"),
        ("a.js", "async function f() { const o = await import('./o'); o.a() }", "a"),
        ("a.ts", "import o = require('./o'); o.a()", "a"),
        ("a.ts", "import d, * as o from './o'; o.a(d)", "a default"),
        ("a.js", "const g = require('./o'); g.a(/b/g.test(c))", "a"),
        ("a.js", "export function f() { const o = require('./o'); o.a() }", "a"),
        ("a.js", "export const o = require('./o'); o.a()", "*"),
        ("a.ts", "export import o = require('./o'); o.a()", "*"),
        ("a.js", "const o = import('./o'); o.then(f)", "*"),
        ("a.js", "let o = require('./o'); o = p; o.a()", "*"),
        ("a.js", "function f() { const crypto = require('./o'); crypto.a() } crypto.b()", "*"),
        ("a.js", "{ const o = require('./o'); o.a() } { const o = require('./p'); o.b() }", "*"),
        ("a.vue", "<script setup>import * as o from './o'; o.a()</script><p>b</p>", "a"),
        ("a.svelte", "<script>import * as o from './o'; o.a()</script><p>{o.b}</p>", "*"),
    ] {
        assert_eq!(names(path, text), expected, "{text}");
    }
}

#[test]
fn a_glob_passes_on_only_what_the_language_does() {
    for (path, text, expected) in [
        ("a.ts", "export const a = 1; const b = 1; export default function c() {}", "a"),
        ("a.ts", "export default function a() {} export { a }", "a"),
        ("a.ts", "export function a() {} export default a", "a"),
        ("a.ts", "export { a, default } from './a'", "a"),
        ("a.py", "a = _b = default = 1\nfrom c import _d as _d", "a default"),
        ("a.py", "a = b = _c = 1\n__all__ = ['a']\n__all__ += ['_c']", "a _c"),
        ("a.py", "a = 1\n__all__ = []", ""),
        ("a.py", "a = b = _c = 1\n__all__ = ['a'] + other.__all__", "a b"),
        ("__init__.py", "from .a import b, c\n__all__ = ['c']", "c"),
    ] {
        let outline = with_parser_stack(|| lang::of(path).unwrap().outline(path, text));
        let defined = outline.symbols.iter().filter(|symbol| symbol.is_public);
        let reexported = outline.reexports.iter().map(|reexport| &*reexport.name);
        let names = defined.map(|symbol| &*symbol.name).chain(reexported);
        let names: Vec<&str> = names.filter(|name| outline.glob.includes(name)).collect();
        assert_eq!(names.join(" "), expected, "{text}");
    }
}
