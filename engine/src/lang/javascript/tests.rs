//! Checks that the partial parse agrees with the full one.

use super::Source;
use crate::lang::Imports;

fn read(path: &str, text: &str, always_parsed_bytes: usize) -> Imports {
    super::imports::read(&Source::of(path, text), always_parsed_bytes)
}

/// Statements that a scanner could misread. `@` stands for an expression.
const STATEMENTS: [&str; 31] = [
    "import a, { b } from './a'",
    "import\n* as c /* from 'no' */\nfrom\n\"./c\"",
    "export { d } from/**/'./d'",
    "export\u{a0}*\u{a0}from\u{a0}'./e'",
    "import type { T } from './t'",
    "import f = require('./f')",
    "type U = typeof\nimport ('./u')",
    "type V = <T>(a: T) => import('./v').V",
    "const g = @",
    "let h\n/'/.test(@) // '",
    "export const i = [@, @]",
    "export default @",
    "function j() {\nconst k = @\nreturn /[/'\"]/.test(@)\n}",
    "if (@) /`/.test(@); /`/",
    "if (a) {}\n/'/.test(@) // '",
    "class L { require(a) { return @ } import() {} }",
    "@dec(@)\nexport class M {}",
    "/* \nimport 'no'\n*/",
    "/*/ require('no') **/",
    "// it's import 'no' `",
    "for (const n of /'/.exec(@)) {} // '",
    "declare module 'm' {\nimport o from './o'\n}",
    "const { p, q = @ } = require('./p')",
    "(@)",
    "const all = require('./all')",
    "const { one, two = @ } = all",
    "function z() { // —\u{2028}@\n}",
    "import { first, second } /* } */ from './w'",
    "const { first, second: { third = 1 } }: T = await import('./x')",
    "export { first, second }\u{a0}from './y'",
    "switch (a) { case 1: { f({ b: @ }) } }",
];

const EXPRESSIONS: [&str; 33] = [
    "require('./r')",
    "require /* c */ (`./s`).t",
    "import('./u')",
    "import(@)",
    "[...require('./v')]",
    "a.require('no')",
    "require(f({ first: 1 }))",
    "(function () { return @ })",
    "`${ first + @ }`",
    "import.meta.url",
    "c.member",
    "all?.['key']",
    "Array.from('no')",
    "'it\\'s require(\"no\")'",
    "'a\\\nconst b'",
    "`\nimport 'no'\n${@}\\`$`",
    "a / (@) / 2",
    "a.return / (@) / 2",
    "a++ / (@) / 2",
    "a! / (@) / 2",
    "a.return! / (@) / 2",
    "a--<b && (@) > c",
    "(typeof!/'/.test(@)) // '\n",
    "(void++/'/.exec(@).index) // '\n",
    "f(a) /* ( */ / (@) / 2",
    "({} / (@) / 2)",
    "/require('no')\\//",
    "(() => /'/.test(@))",
    "a < b && (@) > c",
    "(<p a=\"\\\" b={@}>it's // {@}\nimport 'no'<br/></p>)",
    "(<><A<B> c='`'/>{/* ' */}{@}</>)",
    "(<T,>(a: T) => (@))",
    "(<B>(it's {@} 'x)</B>)",
];

fn expand(pattern: &str, random: &mut fastrand::Rng) -> String {
    let mut text = String::new();
    for (at, c) in pattern.char_indices() {
        match c {
            '@' if !pattern[at..].starts_with("@dec") => {
                text += &expand(random.choice(EXPRESSIONS).unwrap(), random);
            }
            other => text.push(other),
        }
    }
    text
}

fn program(random: &mut fastrand::Rng) -> String {
    let statement = |_| {
        expand(random.choice(STATEMENTS).unwrap(), random)
            + random.choice([";\n", ";\r\n", "\n", "; "]).unwrap()
    };
    (0..4).map(statement).collect()
}

#[test]
fn the_partial_parse_agrees_with_the_full_parser() {
    let (mut random, mut compared) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..10_000 {
        let (text, path) =
            (program(&mut random), random.choice(["a.ts", "a.tsx", "a.js"]).unwrap());
        let full = read(path, &text, usize::MAX);
        if full.problem.is_none() {
            assert_eq!(read(path, &text, 0), full, "{path}\n{text}");
            compared += 1;
        }
    }
    assert!(compared > 2000, "only {compared} programs parsed");
}

/// Declarations whose braces could be taken for a function's body.
const DECLARATIONS: [&str; 12] = [
    "export function a(b = () => { f(@) }) { return @ }",
    "export default async function (b) /* { */ { return @ }",
    "export function Widget() { return @ }",
    "function c<T extends { d: 1 }>(b: T): { e(): void } { return @ }",
    "function f(): void\nmodule.exports = { g() { f(@) }, h: () => { f(@) } }",
    "declare function i(); export const j = { k() { f(@) } }",
    "export class L extends mix({ a: 1 }) { m() { f(@) } n = () => { f(@) } }",
    "export const o = () => ({ p() { f(@) } })",
    "export const Q = async () => { return @ }",
    "export namespace R { export const s = () => { f(@) } }",
    "export type T = () => { u(): void }",
    "export { v } from './v' // => {",
];

#[test]
fn an_outline_is_the_same_without_function_bodies() {
    let (mut random, mut compared) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..5000 {
        let declaration = |_| expand(random.choice(DECLARATIONS).unwrap(), &mut random) + "\n";
        let text: String = (0..3).map(declaration).collect();
        let path = random.choice(["a.ts", "a.tsx", "a.js"]).unwrap();
        let source = Source::of(path, &text);
        if read(path, &text, usize::MAX).problem.is_none()
            && let Some(outline) = source.outline_without_bodies()
        {
            assert_eq!(outline, super::outline::read(&source), "{path}\n{text}");
            compared += 1;
        }
    }
    assert!(compared > 500, "only {compared} programs were compared");
}

#[test]
fn damage_never_costs_the_imports_before_it() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let mut chars: Vec<char> = program(&mut random).chars().collect();
        chars.truncate(random.usize(1..=chars.len()));
        let at = random.usize(..chars.len());
        chars[at] = random.choice("'\"`/\\<>{}()é*".chars().collect::<Vec<_>>()).unwrap();
        let text = format!("import './first';\n{}", String::from_iter(chars));
        for (path, text) in [("a.tsx", text.clone()), ("a.vue", format!("<script>{text}"))] {
            assert_eq!(read(path, &text, 0).list[0].specifier(), "./first", "{text}");
            super::outline::read(&Source::of(path, &text));
        }
    }
}

#[test]
#[ignore = "needs a folder of real code in WYX_CORPUS"]
fn the_partial_parse_agrees_on_a_corpus() {
    let (root, mut compared) = (std::env::var("WYX_CORPUS").unwrap(), 0);
    for entry in ignore::WalkBuilder::new(root).standard_filters(false).build().flatten() {
        let path = entry.path().to_string_lossy();
        if super::EXTENSIONS.contains(&crate::path::extension(&path))
            && let Ok(text) = crate::text::read(entry.path(), crate::lang::MAX_SOURCE_BYTES)
        {
            let both = || (read(&path, &text, 0), read(&path, &text, usize::MAX));
            let (short, full) = crate::lang::with_parser_stack(both);
            assert_eq!(short.list, full.list, "{path}");
            let source = Source::of(&path, &text);
            let both = || (source.outline_without_bodies(), super::outline::read(&source));
            if let (Some(short), whole) = crate::lang::with_parser_stack(both) {
                assert!(short == whole || full.problem.is_some(), "outline of {path}");
            }
            full.problem.inspect(|problem| println!("{path}: {problem:?}"));
            compared += 1;
        }
    }
    println!("{compared} files");
    assert!(compared > 0);
}
