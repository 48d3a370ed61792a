//! Holds the token readers to full parsers: syn for Rust, tree-sitter for Go and Java.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use tree_sitter::Node;
use wyx_engine::lang::{self, SymbolKind};

use crate::{FILES, imports, language, outline, programs};

/// What the full parser finds. For Rust, the imports are the paths that start with `crate`.
#[derive(Default)]
struct Parsed {
    imports: BTreeSet<String>,
    names: BTreeSet<String>,
    comments: Vec<std::ops::Range<usize>>,
}

impl Parsed {
    fn of(path: &str, text: &str) -> Option<Parsed> {
        let mut parsed = Parsed::default();
        if path.ends_with(".rs") {
            let file = syn::parse_file(text).ok()?;
            parsed.visit_file(&file);
            parsed.items(&file.items);
            return Some(parsed);
        }
        let grammar = if path.ends_with(".go") {
            tree_sitter_go::LANGUAGE
        } else {
            tree_sitter_java::LANGUAGE
        };
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&grammar.into()).unwrap();
        let tree = parser.parse(text, None).filter(|tree| !tree.root_node().has_error())?;
        parsed.node(tree.root_node(), text, true);
        Some(parsed)
    }

    fn node(&mut self, node: Node, text: &str, mut is_member: bool) {
        let source = |node: Node| &text[node.byte_range()];
        let line = node.start_position().row + 1;
        match node.kind() {
            "comment" | "line_comment" | "block_comment" => self.comments.push(node.byte_range()),
            "import_spec" => {
                let path = node.child_by_field_name("path").unwrap();
                let line = path.start_position().row + 1;
                self.imports.insert(format!("{line} {}", source(path).trim_matches(['"', '`'])));
            }
            "import_declaration" if node.parent().unwrap().kind() == "program" => {
                self.imports.insert(format!("{line} {}", dotted(node, text).join(".")));
            }
            "block"
            | "constructor_body"
            | "enum_constant"
            | "field_declaration"
            | "constant_declaration" => is_member = false,
            "constructor_declaration"
            | "compact_constructor_declaration"
            | "parameter_declaration"
            | "variadic_parameter_declaration"
            | "type_parameter_declaration"
            | "package_declaration"
            | "module_declaration" => {}
            kind if is_member
                && (kind.ends_with("_declaration")
                    || kind.ends_with("_spec")
                    || kind == "type_alias") =>
            {
                let mut cursor = node.walk();
                let names = node.children_by_field_name("name", &mut cursor).filter(Node::is_named);
                self.names.extend(
                    names.filter(|name| !name.is_extra()).map(|name| source(name).to_string()),
                );
            }
            _ => {}
        }
        node.children(&mut node.walk()).for_each(|child| self.node(child, text, is_member));
    }

    fn items(&mut self, items: &[syn::Item]) {
        use syn::{ImplItem, Item};
        for item in items {
            match item {
                Item::Fn(item) if is_plain(&item.attrs) => self.name(&item.sig.ident),
                Item::Struct(item) if is_plain(&item.attrs) => self.name(&item.ident),
                Item::Enum(item) if is_plain(&item.attrs) => self.name(&item.ident),
                Item::Trait(item) if is_plain(&item.attrs) => self.name(&item.ident),
                Item::Static(item) if is_plain(&item.attrs) => self.name(&item.ident),
                Item::Const(item) if is_plain(&item.attrs) => self.name(&item.ident),
                Item::Mod(item) if is_plain(&item.attrs) => {
                    self.items(item.content.as_ref().map_or(&[], |content| &content.1))
                }
                Item::Impl(item) if is_plain(&item.attrs) => {
                    item.items.iter().for_each(|item| match item {
                        ImplItem::Fn(method) if is_plain(&method.attrs) => {
                            self.name(&method.sig.ident)
                        }
                        _ => {}
                    })
                }
                _ => {}
            }
        }
    }

    fn name(&mut self, name: &syn::Ident) {
        self.names.insert(name.unraw().to_string());
    }

    fn path(&mut self, segments: &[String]) {
        let first_type = segments.iter().position(|name| name.starts_with(char::is_uppercase));
        if segments.len() > 1 && segments[0] == "crate" {
            self.imports
                .insert(segments[..first_type.map_or(segments.len(), |at| at + 1)].join("::"));
        }
    }

    fn use_tree(&mut self, tree: &syn::UseTree, mut path: Vec<String>) {
        use syn::UseTree::{Glob, Group, Name, Path, Rename};
        match tree {
            Group(group) => {
                return group.items.iter().for_each(|tree| self.use_tree(tree, path.clone()));
            }
            Path(step) => {
                return self
                    .use_tree(&step.tree, [path, vec![step.ident.unraw().to_string()]].concat());
            }
            Name(syn::UseName { ident }) | Rename(syn::UseRename { ident, .. }) => {
                path.extend((ident != "self").then(|| ident.unraw().to_string()));
            }
            Glob(_) => path.push("*".into()),
        }
        self.path(&path);
    }
}

/// Whether nothing could make the item test-only, which an outline leaves out.
fn is_plain(attributes: &[syn::Attribute]) -> bool {
    let names = attributes.iter().map(|attribute| &attribute.path().segments.last().unwrap().ident);
    names.into_iter().all(|name| {
        ["doc", "inline", "derive", "allow", "must_use"].iter().any(|plain| name == plain)
    })
}

fn dotted<'a>(node: Node, text: &'a str) -> Vec<&'a str> {
    match node.kind() {
        "identifier" | "asterisk" => vec![&text[node.byte_range()]],
        _ => node.children(&mut node.walk()).flat_map(|child| dotted(child, text)).collect(),
    }
}

impl Visit<'_> for Parsed {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.use_tree(&item.tree, Vec::new());
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.path(
            &path
                .segments
                .iter()
                .map(|segment| segment.ident.unraw().to_string())
                .collect::<Vec<_>>(),
        );
        visit::visit_path(self, path);
    }
}

/// The words of every macro call and attribute, which syn does not parse.
fn unparsed_words(stream: TokenStream, is_inside: bool, words: &mut BTreeSet<String>) {
    let mut since_bang = usize::MAX;
    for token in stream {
        since_bang = since_bang.saturating_add(1);
        match token {
            TokenTree::Punct(mark) if matches!(mark.as_char(), '!' | '#') => since_bang = 0,
            TokenTree::Group(group) => {
                unparsed_words(group.stream(), is_inside || since_bang <= 2, words)
            }
            TokenTree::Ident(word) if is_inside => _ = words.insert(word.unraw().to_string()),
            _ => {}
        }
    }
}

fn rust_differences(path: &str, text: &str, parsed: &Parsed) -> Vec<String> {
    let mut ours = Parsed::default();
    for import in imports(path, text).list {
        let itself = import.names().next().is_none().then_some("self");
        for name in import.names().chain(itself) {
            let segments = import.specifier().split("::").chain(name.split("::"));
            ours.path(
                &segments.filter(|name| *name != "self").map(String::from).collect::<Vec<_>>(),
            );
        }
    }
    ours.names = outline(path, text).symbols.iter().map(|symbol| symbol.name.to_string()).collect();
    let mut unparsed = BTreeSet::new();
    unparsed_words(text.parse().unwrap_or_default(), false, &mut unparsed);
    let is_explained = |path: &&String| {
        unparsed.contains("crate")
            && path.split("::").nth(1).is_some_and(|name| unparsed.contains(name) || name == "*")
            || path.match_indices("::").any(|(at, _)| {
                parsed.imports.contains(&path[..at])
                    || &path[..at] == "crate"
                        && ["crate as ", "self as "].iter().any(|alias| text.contains(alias))
            })
    };
    let missed = parsed.imports.difference(&ours.imports);
    let missed =
        missed.chain(parsed.names.difference(&ours.names).filter(|_| !text.contains("#![cfg(")));
    let extra = ours.imports.difference(&parsed.imports).filter(|path| !is_explained(path));
    missed
        .map(|what| format!("missed {what}"))
        .chain(extra.map(|what| format!("extra {what}")))
        .collect()
}

fn differences(path: &str, text: &str, parsed: &Parsed) -> Vec<String> {
    let read = imports(path, text);
    let mut found = Vec::from_iter(read.problem.map(|problem| format!("{problem:?}")));
    if path.ends_with(".rs") {
        return [found, rust_differences(path, text, parsed)].concat();
    }
    // Java's names in place are held to javac by the oracle.
    let written = read.list.iter().filter(|import| path.ends_with(".go") || import.form < 2);
    let written: BTreeSet<String> =
        written.map(|import| format!("{} {}", import.span.line, import.specifier())).collect();
    found.extend(written.symmetric_difference(&parsed.imports).cloned());

    let symbols = outline(path, text).symbols;
    let names: BTreeSet<String> = symbols.iter().map(|symbol| symbol.name.to_string()).collect();
    found.extend(parsed.names.difference(&names).map(|name| format!("missed {name}")));
    let is_method = |kind| kind == SymbolKind::Method && path.ends_with(".java");
    let declared =
        symbols.iter().filter(|symbol| symbol.parent.is_none() || is_method(symbol.kind));
    found.extend(
        declared
            .filter(|symbol| !parsed.names.contains(&*symbol.name))
            .map(|symbol| format!("extra {symbol:?}")),
    );

    let starts = |ranges: &[std::ops::Range<usize>]| {
        ranges.iter().map(|range| range.start).collect::<Vec<_>>()
    };
    if starts(&language(path).inert_ranges(path, text)) != starts(&parsed.comments) {
        found.push("comments".into());
    }
    found
}

#[test]
fn seeded_programs_read_as_they_parse() {
    let mut rng = fastrand::Rng::with_seed(1);
    for path in FILES {
        let mut compared = 0;
        for _ in 0..300 {
            let text = programs::program(path, &mut rng);
            let parsed =
                Parsed::of(path, &text).unwrap_or_else(|| panic!("does not parse:\n{text}"));
            assert_eq!(differences(path, &text, &parsed), [""; 0], "\n{text}");
            compared += parsed.imports.len();
        }
        assert!(compared > 300);
    }
}

#[test]
#[ignore = "needs a source tree in WYX_CORPUS"]
fn a_corpus_reads_as_it_parses() {
    let root = std::fs::canonicalize(std::env::var("WYX_CORPUS").unwrap()).unwrap();
    let tree = wyx_engine::project::Project::open(root).tree;
    let (mut files, mut lines, mut differing, mut times) = (0, 0, 0, [Duration::ZERO; 3]);
    let is_ours =
        |path: &str| [".rs", ".go", ".java"].iter().any(|extension| path.ends_with(extension));
    lang::with_parser_stack(|| {
        for file in tree.top().files_below().filter(|file| is_ours(file.path())) {
            let (path, Ok(text)) = (file.path(), tree.read(file, lang::MAX_SOURCE_BYTES)) else {
                continue;
            };
            let start = Instant::now();
            let Some(parsed) = Parsed::of(path, &text) else { continue };
            let parsed_at = Instant::now();
            imports(path, &text);
            let read_at = Instant::now();
            outline(path, &text);
            let spent = [parsed_at - start, read_at - parsed_at, read_at.elapsed()];
            times = std::array::from_fn(|index| times[index] + spent[index]);
            (files, lines) = (files + 1, lines + text.lines().count());
            let found = differences(path, &text, &parsed);
            if !found.is_empty() {
                differing += 1;
                println!("{path}: {found:?}");
            }
        }
    });
    let [parser, imports, outline] = times.map(|time| time.mul_f64(300.0 / lines as f64));
    println!(
        "{files} files; for 300 lines: parser {parser:?}, imports {imports:?}, outline {outline:?}"
    );
    assert_eq!(differing, 0);
}
