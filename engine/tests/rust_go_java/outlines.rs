//! Which symbols count as behaviour, and which bytes as code.

use crate::{language, outline};

/// The public symbols, as `Kind parent.name`.
fn public(path: &str, text: &str) -> String {
    let symbols = outline(path, text).symbols.into_iter().filter(|symbol| symbol.is_public);
    let lines = symbols.map(|symbol| {
        let parent = symbol.parent.map(|parent| format!("{parent}.")).unwrap_or_default();
        format!("{:?} {parent}{}", symbol.kind, symbol.name)
    });
    lines.collect::<Vec<_>>().join(", ")
}

#[test]
fn rust() {
    let cases = [
        ("pub async fn pay() { fn inner() {} } fn hidden() {}", "Function pay"),
        ("#[macro_export] macro_rules! m { () => { pub fn no() {} } }", "Function m"),
        (
            "pub const A: u8 = 1; pub static B: &str = \"\"; pub static C: Lazy<Db> = db();",
            "Passive A, Passive B, Unknown C",
        ),
        (
            "pub enum E {} pub type T = u8; pub trait R { fn get(); }",
            "Passive E, Passive T, Passive R, Method R.get",
        ),
        (
            "pub struct A; impl A { pub fn id(&self) -> u8 { self.id } fn open() -> Self { f() } }",
            "Passive A, Method A.id",
        ),
        (
            "pub struct A<T>(T); impl<T> R for A<T> { fn get(&self) { self.db.query() } }",
            "Class A, Method A.get",
        ),
        ("#[derive(PartialEq)] pub struct A; impl A { fn sum(&self) { f() } }", "Passive A"),
        (
            "pub struct A; impl std::error::Error for A {} impl A { fn log(&self) { f() } }",
            "Passive A",
        ),
        (
            "#[cfg(test)] pub fn no() {} cfg_if! { if #[cfg(unix)] { pub fn yes() {} } }",
            "Function yes",
        ),
    ];
    cases.iter().for_each(|(text, expected)| assert_eq!(public("a.rs", text), *expected));
    let reexports = outline("a.rs", "mod a; pub use a::{b as c, *}; use d::e;").reexports;
    let shown =
        reexports.iter().map(|it| (&*it.name, it.import.specifier(), it.import.names().collect()));
    assert_eq!(
        shown.collect::<Vec<_>>(),
        [("c", "self::a", vec!["b"]), ("*", "self::a", vec!["*"])]
    );
}

#[test]
fn go() {
    let cases = [
        ("func Pay() {}\nfunc hidden() {}\nconst A, b = 1, 2", "Function Pay, Passive A"),
        (
            "var (ErrGone = f()\nSet = wire.NewSet()\nDB = open()\nF = func() {})",
            "Passive ErrGone, Passive Set, Unknown DB, Function F",
        ),
        ("type R interface { Get() }", "Passive R, Method R.Get"),
        ("type A struct{}\nfunc (a A) ID() int { return a.id }", "Passive A, Method A.ID"),
        ("type A[T any] struct{}\nfunc (a *A[T]) Get() { a.db.Query() }", "Class A, Method A.Get"),
        (
            "type A struct{ N int `json:\"n\"` }\nfunc (a A) Sum() { f() }",
            "Passive A, Method A.Sum",
        ),
        ("type PayService struct{}", "Class PayService"),
    ];
    cases.iter().for_each(|(text, expected)| assert_eq!(public("a.go", text), *expected));
}

#[test]
fn java() {
    let cases = [
        (
            "public class A { public A() { f(); } public int getId() { return id; } }",
            "Passive A, Method A.getId",
        ),
        (
            "public class A { public int get() { return db.query(); } void no() {} }",
            "Class A, Method A.get",
        ),
        (
            "@Service public class A { public static final int MAX = 1; public record B() {} }",
            "Class A, Passive A.MAX, Passive A.B",
        ),
        (
            "@Entity @Table(name = \"a\") public class A { public void add() { f(); } }",
            "Passive A, Method A.add",
        ),
        (
            "@Configuration public class A { @Bean public Db db() { return open(); } }",
            "Passive A, Method A.db",
        ),
        (
            "public class A extends a.RuntimeException { public void log() { f(); } }",
            "Passive A, Method A.log",
        ),
        (
            "public interface R { int get(); } public enum E { X }",
            "Passive R, Method R.get, Passive E, Passive E.X",
        ),
    ];
    cases.iter().for_each(|(text, expected)| assert_eq!(public("A.java", text), *expected));
}

#[test]
fn rust_comments_and_test_items_are_inert() {
    let text = "fn a() {} // b\n#[cfg(test)] mod t { /* c */ } const D: &str = \"// e\";";
    let inert = language("a.rs").inert_ranges("a.rs", text).into_iter().map(|range| &text[range]);
    assert_eq!(inert.collect::<Vec<_>>(), ["// b", "#[cfg(test)] mod t { /* c */ }"]);
}
