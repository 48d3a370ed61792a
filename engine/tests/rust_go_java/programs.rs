//! Seeded programs that parse, full of what could mislead a reader of tokens. In the pieces, a space
//! may become a comment, `%` is a fresh number, `§` a literal and `…` more pieces.

use fastrand::Rng;

struct Grammar {
    start: &'static str,
    imports: &'static [&'static str],
    items: &'static [&'static str],
    literals: &'static [&'static str],
    gaps: &'static [&'static str],
}

const RUST: Grammar = Grammar {
    start: "",
    imports: &[
        "use crate :: a% :: { b , c :: { self , D as E% } , * } ;",
        "pub use { crate :: f% } ;",
    ],
    items: &[
        "pub ( crate ) mod m% { … }",
        "# [ cfg ( test ) ] mod t% { use crate :: g% ; … }",
        "# [ test ] fn f% < A , B > ( ) { crate :: h% ( § ) ; }",
        "pub const fn f% < 'a > ( x : & 'a crate :: T% ) -> impl Fn ( ) { 'l : loop { § ; } … }",
        "pub struct S% < T = crate :: U% > ( T , fn ( u8 ) ) where T : Copy ;",
        "impl < T : Fn ( ) -> u8 > Tr for S% < T > { fn r#m% ( & self ) { m ! ( crate :: i% :: J , § ) } }",
        "static mut V% : * const X = X { a : § , b : crate :: k% :: < u8 > ( ) } ;",
        "trait R% { type A ; fn g% ( ) ; }",
    ],
    literals: &[
        r#""\" crate::no \\""#,
        r###"br##"a"# use crate::no; "##"###,
        "'\"'",
        r"'\''",
        "b'{'",
        "'é'",
        "\"a\n//\"",
        "1.0e3",
    ],
    gaps: &[" ", " ", "\n", "\r\n\t", " /* /* \" */ crate::no */ ", " // it's crate::no {\n"],
};

const GO: Grammar = Grammar {
    start: "package a\n",
    imports: &[
        "import \"a/b%\"",
        "import (\n x% \"c%\" ; . `d%`\n _ \"e%\" // \"no\"\n)",
        "import ( )",
    ],
    items: &[
        "func F% [ T any ] ( a T ) ( r struct { } ) { _ = § }",
        "func ( s * S [ T ] ) M% ( ) { if x := § ; ok { i ++\n } }",
        "type (\n A% struct { B int `json:\"b\"` }\n C% = func ( )\n)",
        "var V% , W% = § ,\n func ( ) { }",
        "const (\n K% = §\n L%\n)",
    ],
    literals: &[
        r#""\" import \"no\" \\""#,
        "`\nimport \"no\" \\`",
        "'\"'",
        r"'\''",
        "'{'",
        "\"//\"",
    ],
    gaps: &[" ", " ", "\t", " /* /* it's import \"no\" { */ "],
};

const JAVA: Grammar = Grammar {
    start: "package a;\n",
    imports: &["import a . b% . C$ ;", "import static a . D% . * ;", "import e% . * ;"],
    items: &[
        "@ A ( x = { § } ) public final class C% < T extends B > { C ( ) { } … }",
        "interface I% { < T > T m% ( ) throws E ; default void n% ( ) { f ( § ) ; } }",
        "enum E% { A ( § ) { } , B ; int m% ( ) { return 1 ; } }",
        "record R% ( int a ) { static int [ ] x = { § } ; static { } void m% ( ) { } }",
        "@interface N% { int m% ( ) default 1 ; }",
    ],
    literals: &[
        r#""\" import no.No; \\""#,
        "\"\"\"\n \" \\\"\"\" import no.No; \"\"\"",
        "'\"'",
        r"'\''",
        "'{'",
        "\"\"",
    ],
    gaps: &[" ", " ", "\n", "\r\n\t", " /* /* \" import no.No; */ ", " // it's {\n"],
};

pub fn program(path: &str, rng: &mut Rng) -> String {
    let grammar = match path {
        "a.rs" => &RUST,
        "a.go" => &GO,
        _ => &JAVA,
    };
    let mut text = grammar.start.to_string();
    grammar.write(grammar.imports, 0, rng, &mut text);
    grammar.write(grammar.items, 0, rng, &mut text);
    text
}

impl Grammar {
    fn write(&self, pieces: &[&str], depth: usize, rng: &mut Rng, text: &mut String) {
        for _ in 0..rng.usize(..5 - depth) {
            for c in rng.choice(pieces).unwrap().chars() {
                match c {
                    ' ' => text.push_str(rng.choice(self.gaps).unwrap()),
                    '%' => text.push_str(&text.len().to_string()),
                    '§' => text.push_str(rng.choice(self.literals).unwrap()),
                    '…' => self.write(self.items, depth + 1, rng, text),
                    c => text.push(c),
                }
            }
            text.push('\n');
        }
    }
}
