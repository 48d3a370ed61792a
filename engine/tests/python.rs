//! What the import cases cannot show of Python: outlines, inert text, specifiers and bad input.

mod support;

use support::project;
use wyx_engine::lang::{self, Language, SymbolKind, with_parser_stack};

fn python() -> &'static dyn Language {
    lang::of("a.py").unwrap()
}

fn names_of_kind(text: &str, kind: SymbolKind) -> String {
    let symbols = python().outline("a.py", text).symbols.into_iter();
    let names = symbols.filter(|symbol| symbol.kind == kind).map(|symbol| match symbol.parent {
        Some(parent) => format!("{parent}.{}", symbol.name),
        None => symbol.name.into(),
    });
    names.collect::<Vec<_>>().join(" ")
}

/// Calls every method that parses. Returns the reason of the problem, if any.
fn read_every_way(path: &str, text: &str) -> Option<Box<str>> {
    with_parser_stack(|| python().outline(path, text));
    let inert = with_parser_stack(|| python().inert_ranges(path, text));
    assert!(inert.into_iter().all(|range| text.get(range).is_some()));
    lang::parse_imports(path, text).problem.map(|problem| problem.reason)
}

#[test]
fn outline_tells_behaviour_from_data() {
    let text = r#"
LIMIT, RATES = 5, {"a": 1}
Id = NewType("Id", int)
Maybe = Id | None
type Pair = tuple[int, int]
class Declined(ValueError):
    def describe(self): ...
class Stolen(Declined): ...
class Kind(enum.StrEnum): A = "a"
class Port(Protocol[T]):
    def send(self): ...
@dataclass(frozen=True)
class Card:
    @property
    def last(self): ...
class Fee(BaseModel):
    @field_validator("x")
    def check(cls): ...
class Row(models.Model): ...
class Ledger(Base): __tablename__ = "ledger"
class Mail(Port):
    def send(self): ...
class Post(Mail): ...
class View(generic.ListView): model = Row
mail = Mail()
CLIENT = connect()
balances = {}
try:
    async def charge():
        def inner(): ...
except ImportError:
    charge = lambda: None
broken = f(
def after(): ...
"#;
    let of = |kind| names_of_kind(text, kind);
    let passive = "LIMIT RATES Id Maybe Pair Declined Stolen Kind Port Card Fee Ledger";
    assert_eq!(of(SymbolKind::Passive), passive);
    assert_eq!(of(SymbolKind::Class), "Row Mail Post mail");
    assert_eq!(of(SymbolKind::Unknown), "View CLIENT balances");
    assert_eq!(of(SymbolKind::Function), "charge after");
    assert_eq!(of(SymbolKind::Method), "Declined.describe Port.send Card.last Fee.check Mail.send");
}

#[test]
fn only_init_files_pass_on_every_import() {
    let text = "from .a import b, c as c, d as e, _f\nfrom .g import *\n__all__ = ['e']";
    let offered = |path| {
        let reexports = python().outline(path, text).reexports.into_iter();
        let show =
            |it: lang::Reexport| format!("{}={}", it.name, it.import.names().next().unwrap());
        reexports.map(show).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(offered("pay/__init__.py"), "b=b c=c e=d *=*");
    assert_eq!(offered("pay/api.py"), "c=c e=d *=*");
}

#[test]
fn comments_docstrings_and_all_around_cells_are_inert() {
    let running = |path, text: &str| {
        let mut running = text.to_owned();
        for range in python().inert_ranges(path, text).into_iter().rev() {
            running.replace_range(range, "");
        }
        running
    };
    let code = "'''a'''\ndef f():\n r'b' # c\n return g(\n'#d'\n)";
    assert_eq!(running("a.py", code), "\ndef f():\n  \n return g(\n'#d'\n)");
    let notebook = r#"{"cells": [{"cell_type": "markdown", "source": "a"},
        {"cell_type": "code", "source": ["!b\n", "f(\"\u00e9\") # c"]}]}"#;
    assert_eq!(running("a.ipynb", notebook), r#"\nf(\"\u00e9\") "#);
}

#[test]
fn specifiers_start_at_the_root_in_use() {
    let (_folder, tree) = project(&[
        ("src/shop/pay/__init__.py", ""),
        ("backend/pay/api.py", ""),
        ("backend/cart/a.py", "from pay import vault"),
        ("backend/cart/b.py", "from backend.pay import vault"),
    ]);
    let specifier = |from, target| python().specifier(&tree, from, tree.file(target).unwrap());
    assert_eq!(specifier("src/shop/new.py", "src/shop/pay/__init__.py"), "shop.pay");
    assert_eq!(specifier("backend/cart/a.py", "backend/pay/api.py"), "pay.api");
    assert_eq!(specifier("backend/cart/b.py", "backend/pay/api.py"), "backend.pay.api");
}

#[test]
fn a_project_is_entered_through_its_package() {
    let (_folder, tree) =
        project(&[("pay/src/pay/__init__.py", ""), ("pay/src/other/__init__.py", "")]);
    let entries = python().entry_files(&tree, tree.dir("pay").unwrap()).unwrap();
    assert_eq!(entries.iter().map(|it| it.path()).collect::<Vec<_>>(), ["pay/src/pay/__init__.py"]);
}

#[test]
fn large_files_name_their_faults() {
    let padding = "x = 1\n".repeat(1000);
    for fault in ["f(\n", "]\n", "'a\n", "'''\n", "f'{a\n", "from a import\n"] {
        let imports = lang::parse_imports("a.py", &format!("import a\n{padding}{fault}{padding}"));
        assert_eq!((imports.list.len(), imports.problem.unwrap().line), (1, 1002), "{fault}");
    }
}

#[test]
fn depth_is_refused_and_length_is_not() {
    let links = ["not ", "lambda a, b: ", "a.", "a+", "a**", "-", "a if a else ", "yield a, "];
    for link in links {
        let chain = |length| format!("x = {}importlib.import_module(a)", link.repeat(length));
        assert!(read_every_way("a.py", &chain(50_000)).unwrap().contains("deeper"), "{link}");
        let longest = 9_990 / link.split([' ', ',']).count().min(2);
        assert_eq!(read_every_way("a.py", &chain(longest)), None, "{link}");
    }
    let nested = |open: &str, close: &str, n| format!("{}1{}", open.repeat(n), close.repeat(n));
    let indented =
        |n| (0..n).map(|i| " ".repeat(i) + "if a:\n").collect::<String>() + &" ".repeat(n) + "a";
    for (depth, is_refused) in [(1000, false), (1001, true)] {
        for text in [nested("[", "]", depth), nested("f'{", "}'", depth), indented(depth)] {
            assert_eq!(read_every_way("a.py", &text).is_some(), is_refused);
        }
    }
    let table = format!("x = [{}]", "lambda a, b: -a.b('(('), # [[\n".repeat(12_000));
    assert_eq!(read_every_way("a.py", &table), None);
}

#[test]
fn no_repeated_nonsense_crashes() {
    #[rustfmt::skip]
    let tokens = [
        "lambda ", "a", "=", "(", ")", "[", "]", "{", "}", ":", ",", "\n", "\n ", "\r", "if ", "not ",
        "else", "yield ", "async ", "f'", "'", "\"\"\"", "\\", "#", ";", " import ", "from ", ".", "é",
        "import_module", "TYPE_CHECKING", "match ", "def ", "*", "%", "\0",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..3000 {
        let text: String = (0..rng.u8(1..12)).map(|_| rng.choice(tokens).unwrap()).collect();
        let cell = serde_json::json!({"cells": [{"cell_type": "code", "source": text}]});
        read_every_way("a.ipynb", &cell.to_string());
        read_every_way("a.py", &text.repeat(if round % 300 == 0 { 20_000 } else { 2 }));
    }
    // The parser's recovery nests these, though each line is short and balanced.
    for line in ["b=lambda a\n", "b=(lambda a),"] {
        read_every_way("a.py", &line.repeat(100_000));
    }
}
