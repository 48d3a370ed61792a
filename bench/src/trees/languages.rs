//! How a generated project is written in each language.

/// In the templates, `MODULE`, `GROUP` and `ITEM` name a file, and `SYMBOL` is its function.
#[derive(Hash)]
pub struct Language {
    pub name: &'static str,
    /// The folder that holds the modules.
    pub base: &'static str,
    pub extension: &'static str,
    pub import: &'static str,
    pub call: &'static str,
    /// A file's head, the part that repeats, and its end, between lines of `----`.
    pub sample: &'static str,
    /// The file that each folder needs, and its line for each `CHILD`.
    pub index: Option<(&'static str, &'static str)>,
    pub manifests: &'static [(&'static str, &'static str)],
}

pub const LANGUAGES: [&Language; 11] =
    [&TYPESCRIPT, &PYTHON, &RUST, &GO, &JAVA, &KOTLIN, &CPP, &DART, &PHP, &CSHARP, &RUBY];

pub const TYPESCRIPT: Language = Language {
    name: "typescript",
    base: "src",
    extension: "ts",
    import: r#"import { SYMBOL } from "@/MODULE/GROUP/ITEM";"#,
    call: "SYMBOL(id)",
    sample: include_str!("../../samples/typescript.txt"),
    index: None,
    manifests: &[
        ("package.json", r#"{"name": "shop", "type": "module", "dependencies": {"zod": "^3"}}"#),
        (
            "tsconfig.json",
            r#"{"compilerOptions": {"strict": true, "module": "ESNext", "moduleResolution": "Bundler",
  "paths": {"@/*": ["./src/*"]}}, "include": ["src"]}"#,
        ),
    ],
};

const PYTHON: Language = Language {
    name: "python",
    base: "src/shop",
    extension: "py",
    import: "from shop.MODULE.GROUP.ITEM import SYMBOL",
    call: "SYMBOL(id)",
    sample: include_str!("../../samples/python.txt"),
    index: Some(("__init__.py", "")),
    manifests: &[
        ("pyproject.toml", "[project]\nname = \"shop\"\nversion = \"1.0\"\n"),
        ("src/shop/__init__.py", ""),
    ],
};

const RUST: Language = Language {
    name: "rust",
    base: "src",
    extension: "rs",
    import: "use crate::MODULE::GROUP::ITEM::SYMBOL;",
    call: "SYMBOL(id)",
    sample: include_str!("../../samples/rust.txt"),
    index: Some(("mod.rs", "pub mod CHILD;\n")),
    manifests: &[(
        "Cargo.toml",
        "[package]\nname = \"shop\"\nedition = \"2024\"\n\n[lib]\npath = \"src/mod.rs\"\n\n[workspace]\n",
    )],
};

const GO: Language = Language {
    name: "go",
    base: "pkg",
    extension: "go",
    import: "\tpSYMBOL \"example.com/shop/pkg/MODULE/GROUP\"",
    call: "pSYMBOL.SYMBOL(id)",
    sample: include_str!("../../samples/go.txt"),
    index: None,
    manifests: &[("go.mod", "module example.com/shop\n\ngo 1.22\n")],
};

const JAVA: Language = Language {
    name: "java",
    base: "src/main/java/shop",
    extension: "java",
    import: "import static shop.MODULE.GROUP.ITEM.SYMBOL;",
    call: "SYMBOL(id)",
    sample: include_str!("../../samples/java.txt"),
    index: None,
    manifests: &[("pom.xml", "<project><artifactId>shop</artifactId></project>\n")],
};

const KOTLIN: Language = Language {
    name: "kotlin",
    base: "src/main/kotlin/shop",
    extension: "kt",
    import: "import shop.MODULE.GROUP.SYMBOL",
    call: "SYMBOL(id)",
    sample: include_str!("../../samples/kotlin.txt"),
    index: None,
    manifests: &[],
};

const CPP: Language = Language {
    name: "cpp",
    base: "src",
    extension: "h",
    import: r#"#include "MODULE/GROUP/ITEM.h""#,
    call: "SYMBOL(id)",
    sample: include_str!("../../samples/cpp.txt"),
    index: None,
    manifests: &[],
};

const DART: Language = Language {
    name: "dart",
    base: "lib",
    extension: "dart",
    import: "import 'package:shop/MODULE/GROUP/ITEM.dart' show SYMBOL;",
    call: "SYMBOL(id)",
    sample: include_str!("../../samples/dart.txt"),
    index: None,
    manifests: &[("pubspec.yaml", "name: shop\n")],
};

pub const PHP: Language = Language {
    name: "php",
    base: "src",
    extension: "php",
    import: r"use Shop\MODULE\GROUP\ITEM as SYMBOL;",
    call: "SYMBOL::SYMBOL($id)",
    sample: include_str!("../../samples/php.txt"),
    index: None,
    manifests: &[],
};

const CSHARP: Language = Language {
    name: "csharp",
    base: "src",
    extension: "cs",
    import: "using static Shop.MODULE.GROUP.ITEM;",
    call: "SYMBOL(id)",
    sample: include_str!("../../samples/csharp.txt"),
    index: None,
    manifests: &[("Shop.csproj", "<Project />\n")],
};

pub const RUBY: Language = Language {
    name: "ruby",
    base: "app",
    extension: "rb",
    import: "# It uses MODULE/GROUP.",
    call: "Shop_MODULE::In_GROUP::ITEM.SYMBOL(id)",
    sample: include_str!("../../samples/ruby.txt"),
    index: None,
    manifests: &[],
};
