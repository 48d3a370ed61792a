//! What the cases in `imports/` cannot show: outlines, surfaces, limits and changes on disk.

mod support;

use support::project;
use wyx_engine::lang::{self, Import, Language, Resolution, with_parser_stack};
use wyx_engine::tree::Tree;

fn javascript() -> &'static dyn Language {
    lang::of("a.ts").unwrap()
}

/// `-` marks what is private.
fn outline(path: &str, text: &str) -> String {
    let outline = javascript().outline(path, text);
    let symbols = outline.symbols.iter().map(|symbol| {
        let parent = symbol.parent.as_ref().map_or(String::new(), |parent| format!("{parent}."));
        let mark = if symbol.is_public { "" } else { "-" };
        format!("{mark}{parent}{}:{:?}", symbol.name, symbol.kind)
    });
    let reexports = outline.reexports.iter().map(|passed| {
        let name: String = passed.import.names().collect();
        format!("{}={}#{name}", passed.name, passed.import.specifier())
    });
    symbols.chain(reexports).collect::<Vec<_>>().join(" ")
}

#[test]
fn what_has_no_behaviour_is_passive() {
    for declaration in [
        "enum X { A }",
        "const X = { a: [1, `b`], c: -1 } as const",
        "const X = Object.freeze({ a: 1 })",
        "const X = z.object({}).strict()",
        "const X = () => <p/>",
        "const X = React.memo(Y)",
        "class X extends HttpException { describe() {} }",
        "class X extends Data.TaggedError('X')<{}> {}",
        "class X extends React.Component { render() {} }",
        "class X { constructor(public a: string) {} get b() { return 1 } }",
        "@Entity() class X extends Base { @Column() a: string }",
        "@Module({}) class X { configure() {} }",
        "namespace X { export const A = 1 }",
    ] {
        let found = outline("a.tsx", &format!("export {declaration}"));
        assert!(found.starts_with("X:Passive"), "{declaration} gives {found}");
    }
}

#[test]
fn only_what_is_gone_at_run_time_is_a_type() {
    for (text, expected) in [
        ("export type X = 1", "X:Type"),
        ("export interface X { run(): void }", "X:Type"),
        ("export namespace X { export type A = 1; namespace B { interface C {} } }", "X:Type"),
        ("interface X {} export { X as Y }", "Y:Type -X:Type"),
        ("interface X {} export default X", "X:Type default:Type"),
        ("export default interface X {}", "X:Type default:Type"),
        ("class X { run() {} } export type { X }", "X:Type X.run:Method"),
        ("const x = 1; export { type x as a, x as b }", "a:Type b:Passive -x:Passive"),
        ("export const enum X { A }", "X:Passive"),
        ("export namespace X { run() }", "X:Passive"),
        ("export interface X {} export class X {}", "X:Passive"),
        ("export interface X {} export namespace X { export const a = 1 }", "X:Passive"),
        ("export type X = 1; function f() {} export { f as X }", "X:Function -f:Function"),
        ("export type X = 1; export * as X from './x'", "X:Passive X=./x#*"),
        ("interface Map {} export const a = Map", "a:Passive -Map:Type"),
    ] {
        assert_eq!(outline("a.ts", text), expected, "{text}");
    }
}

#[test]
fn outlines() {
    for (text, expected) in [
        (
            "export const a = () => 1, b = make(); function c() {}",
            "a:Function b:Unknown -c:Function",
        ),
        ("export default function pay() {}", "pay:Function default:Function"),
        (
            "export class A { b() {} private c() {} d = () => 1 }",
            "A:Class A.b:Method -A.c:Method A.d:Method",
        ),
        ("class A { b() {} } export const a = new A()", "a:Class a.b:Method -A:Class"),
        ("export const a = { b, c: 1 }; function b() {}", "a:Class a.b:Method -b:Function"),
        ("export class A extends Repository {}", "A:Unknown"),
        ("export type a = 1; export const a = () => 1", "a:Function"),
        ("import { a as b } from './x'; export { b as c }; export * from './y'", "c=./x#a *=./y#*"),
        ("export * as a from './x'; export { default as b } from './y'", "a=./x#* b=./y#default"),
        (
            "function a() {} module.exports = { a, b: 1, ...require('./x') }",
            "a:Function b:Passive *=./x#*",
        ),
        (
            "exports.a = void 0; exports.a = () => 1; module.exports.b = require('./x').c",
            "a:Function b=./x#c",
        ),
        (
            "const a = { b() {}, _c() {} }; module.exports = a",
            "a:Class a.b:Method -a._c:Method default:Class b:Function",
        ),
        ("export function a() {}\nconst b = (;\nexport function c() {}", "a:Function c:Function"),
    ] {
        assert_eq!(outline("a.ts", text), expected, "{text}");
    }
    let component = "<script>export default { data() {} }</script>";
    assert_eq!(outline("Cart.vue", component), "Cart:Passive default:Passive");
}

#[test]
fn comments_are_inert() {
    let text = "<!-- a --><script>b('// c', /[/*]/); // d\n`${e /* f */}`</script>";
    let ranges = javascript().inert_ranges("a.svelte", text);
    let comments: Vec<&str> = ranges.into_iter().map(|range| &text[range]).collect();
    assert_eq!(comments, ["<!-- a -->", "// d", "/* f */"]);
}

#[test]
fn entry_files_and_specifiers() {
    let exports =
        r#"{"name": "pay", "exports": {".": "./dist/main.js", "./fees/*": "./dist/fees/*.js"}}"#;
    let (_folder, tree) = project(&[
        ("package.json", r#"{"workspaces": ["pay"]}"#),
        ("pay/package.json", exports),
        ("pay/src/main.ts", ""),
        ("pay/src/vault.ts", ""),
        ("pay/src/fees/card.ts", ""),
        ("app/tsconfig.json", r#"{"compilerOptions": {"paths": {"~/*": ["./*"]}}}"#),
        ("app/cart/full.ts", "import '../x.js'"),
        ("app/cart/short.ts", "import '../x'"),
        ("app/orders/index.ts", ""),
        ("app/orders/service.ts", ""),
    ]);
    let entries = |dir| {
        let files = javascript().entry_files(&tree, tree.dir(dir).unwrap()).unwrap();
        files.iter().map(|file| file.path()).collect::<Vec<_>>()
    };
    assert_eq!(entries("pay"), ["pay/src/fees/card.ts", "pay/src/main.ts"]);
    assert_eq!(entries("app/orders"), ["app/orders/index.ts"]);
    for (from, target, expected) in [
        ("app/cart/new.ts", "pay/src/main.ts", "pay"),
        ("app/cart/new.ts", "pay/src/fees/card.ts", "pay/fees/card"),
        ("app/cart/new.ts", "app/orders/service.ts", "~/orders/service"),
        ("app/cart/full.ts", "app/orders/service.ts", "../orders/service.js"),
        ("app/cart/short.ts", "app/orders/index.ts", "../orders"),
    ] {
        assert_eq!(javascript().specifier(&tree, from, tree.file(target).unwrap()), expected);
    }
}

#[test]
fn a_changed_base_is_followed() {
    let base = |url| format!(r#"{{"compilerOptions": {{"baseUrl": "../../{url}"}}}}"#);
    let target = |tree: &Tree| match javascript().resolve(tree, "a.ts", &Import::new("fee", [])) {
        Resolution::Found(targets) => targets[0].place.path().to_string(),
        _ => String::new(),
    };
    for (written, file) in [
        ("cfg/base.json", "node_modules/cfg/base.json"),
        ("./.nuxt/cfg/tsconfig.json", ".nuxt/cfg/tsconfig.json"),
        ("./.nuxt/cfg/base", ".nuxt/cfg/base.json"),
        ("./ignored/cfg/base.json", "ignored/cfg/base.json"),
    ] {
        let (_folder, tree) = project(&[
            ("tsconfig.json", &format!(r#"{{"extends": "{written}"}}"#)),
            (".gitignore", "ignored"),
            (file, &base("one")),
            ("one/fee.ts", ""),
            ("two/fee.ts", ""),
        ]);
        assert_eq!(target(&tree), "one/fee.ts", "{written}");
        support::write(tree.root(), file, &base("two"));
        assert_eq!(target(&tree.refreshed(&[]).unwrap()), "two/fee.ts", "{written}");
        support::write(tree.root(), file, "{");
        let problems = javascript().manifest_problems(&tree.refreshed(&[]).unwrap(), "a.ts");
        assert_eq!(problems[0].0, file);
    }
}

#[test]
fn deep_code_is_read_or_refused() {
    let shapes = [
        ("x = ", "(", ")"),
        ("x = ", "[", "]"),
        ("x = ", "{a:", "}"),
        ("x = ", "`${", "}`"),
        ("x = ", "<a>", "</a>"),
        ("x = ", "<a b={", "}/>"),
        ("x = ", "function(){return ", "}"),
        ("x = ", "!", ""),
        ("x = ", "a=>", ""),
        ("x = ", "a=", ""),
        ("x = ", "a.", ""),
        ("x = ", "a+\n", ""),
        ("x = ", "a**", ""),
        ("x = ", "a?a:", ""),
        ("x = ", "new\n", ""),
        ("x = ", "await ", ""),
        ("x = ", "class extends ", "{}"),
        ("x = ", "", "()"),
        ("x = ", "", "``"),
        ("x = ", "", "\nas a"),
        ("", "if(a)b,c;else ", ""),
        ("", "if(a)\n", ""),
        ("", "a:", ""),
        ("", "do ", ";while(a)"),
        ("type X = ", "A<B,", ">"),
        ("type X = ", "keyof\n", ""),
        ("type X = ", "()=>", ""),
        ("type X = ", "", "[]"),
        ("type X = ", "'a'|", ""),
        ("namespace ", "a.", ""),
    ];
    for (start, open, close) in shapes {
        for depth in [490, 990, 3900, 5300, 7900, 15_900, 100_000] {
            let (open, close) = (open.repeat(depth), close.repeat(depth));
            let text = format!("{start}{open}a{close} || require('./a')");
            let problem = lang::parse_imports("a.tsx", &text).problem;
            let is_refused =
                problem.is_some_and(|problem| problem.reason.contains("nested deeper"));
            assert!(is_refused || depth < 100_000, "{}", &text[..30]);
            assert!(!is_refused || depth > 490, "{}", &text[..30]);
            with_parser_stack(|| javascript().outline("a.tsx", &text));
        }
    }
}

#[test]
fn long_flat_code_is_not_refused() {
    for (start, item, end) in [
        ("", "a(b < c)\n", ""),
        ("", "function a(){}", ""),
        ("", "if (a) b; else c;", ""),
        ("x = [", "{a: 1}, f<T>(), ", "]"),
        ("x = <p>", "<b c='d'>e</b><br/>", "</p>"),
        ("x = <p>", "{a}", "</p>"),
        ("x = `", "${a} ", "`"),
        ("x = '", "(", "'"),
        ("// ", "[", ""),
    ] {
        let text = format!("require('./a'); {start}{}{end}", item.repeat(20_000));
        let imports = lang::parse_imports("a.tsx", &text);
        assert_eq!((imports.list.len(), imports.problem), (1, None), "{item}");
    }
}

#[test]
fn an_open_bracket_is_named_in_a_large_file() {
    let text = format!("import './a';\n{}f(;\nimport './b';", "const a = 1;\n".repeat(1000));
    let imports = lang::parse_imports("a.ts", &text);
    assert_eq!((imports.list.len(), imports.problem.unwrap().line), (2, 1002));
}

/// The public names, and where each one that is passed on comes from.
fn exported(outline: lang::Outline) -> Vec<String> {
    let own = outline.symbols.iter().filter(|symbol| symbol.is_public && symbol.parent.is_none());
    let passed_on = outline.reexports.iter().map(|it| {
        let name: String = it.import.names().collect();
        format!("{}={}#{name} {}", it.name, it.import.specifier(), it.import.is_type_only)
    });
    let mut names: Vec<_> = own.map(|symbol| symbol.name.to_string()).chain(passed_on).collect();
    names.sort();
    names.dedup();
    names
}

#[test]
fn a_long_script_has_the_same_exports_without_its_bodies() {
    let filler = "/** Documentation. */\nfunction filler() { return `}` }\n".repeat(100);
    for code in [
        "export const a = inner.a",
        "export const a: <A, B>(x: A, y: B) => Map<A, B> = inner.a",
        "export const a: { (x: 1): 2; (y: 3): 4 } =\n  inner.a as any",
        "export const a = (inner.a as any)",
        "export const a = inner.a!",
        "export const a = inner\n  .a",
        "export const a = inner.a(1)",
        "export const a = (x) => inner.a(x)",
        "export const a = 1, b = inner.b",
        "export const a = 1 < 2, b = inner.b",
        "export let a = 1 < 2, b",
        "export const a = dual<\n(x: A) => B,\n(x: C) => D\n>(2, inner.a)",
        "export const { a, b } = inner",
        "const a = inner.a\nexport { a as b }",
        "export interface A<B = 1> { c: B }\nexport type D = inner.D",
        "export declare namespace A { export type B = 1 }",
        "export abstract class A<B> extends inner.A {}",
        "export const enum A { B }",
        "export async function* a() {}",
        "export default function a() {}",
        "export * from './all'\nexport type { A } from './types'",
        "const a = require('./a')\nmodule.exports = { a }",
    ] {
        let text = format!("import * as inner from './inner'\n{filler}{code}\n{filler}");
        let whole = exported(javascript().outline("a.ts", &text));
        assert!(!whole.is_empty(), "{code}");
        let abridged = javascript().scan("a.ts", &text).abridged_outline().unwrap();
        assert_eq!(exported(abridged), whole, "{code}");
    }
}
