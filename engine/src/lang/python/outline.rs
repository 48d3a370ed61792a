//! What a module defines, and what it re-exports.

use std::ops::Range;

use itertools::Itertools;
use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::{Alias, Expr, Stmt, StmtClassDef};
use ruff_text_size::Ranged;
use rustc_hash::FxHashSet;

use super::dunder_all::DunderAll;
use super::kinds::{self, Kinds};
use super::members::binding;
use super::scan::Scan;
use super::{Code, FROM, depth, statements};
use crate::lang::{Import, Outline, Reexport, Symbol, SymbolKind};

/// Longer names are skipped, since a class's is copied for each method and a module's for each name.
const MAX_NAME: usize = 255;

pub fn read(code: Code, scan: &Scan) -> Outline {
    match scan.fault {
        _ if scan.is_too_deep() => Outline::default(),
        // The parser would lose its way in an open bracket or string.
        Some(_) => read_without(code, &scan.unparsable, ("", " ")),
        None if scan.is_doubtful => read_without(code, &[], ("", "")),
        // Most code is in function bodies, and they define nothing that others can import.
        None => read_without(code, &scan.bodies, ("0", "#")),
    }
}

/// The module's own names need no look into its classes. `None` if it has none, or in a doubt.
pub fn read_without_classes(code: Code, scan: &Scan) -> Option<Outline> {
    if scan.fault.is_some() || scan.is_doubtful || scan.class_bodies.is_empty() {
        return None;
    }
    let bodies = scan.class_bodies.iter().merge_by(&scan.bodies, |a, b| a.start <= b.start);
    let mut bodies = Vec::from_iter(bodies.cloned());
    bodies.dedup_by(|inner, outer| inner.end <= outer.end);
    Some(read_without(code, &bodies, ("0", "#")))
}

/// Each of `ranges` is overwritten with `start` and then `filler`, which keeps all offsets valid.
pub fn read_without(
    mut code: Code,
    ranges: &[Range<usize>],
    (start, filler): (&str, &str),
) -> Outline {
    let (mut text, mut copied) = (String::with_capacity(code.text.len()), 0);
    for range in ranges {
        text.extend([
            &code.text[copied..range.start],
            start,
            &filler.repeat(range.len() - start.len()),
        ]);
        copied = range.end;
    }
    text += &code.text[copied..];
    let filled = ranges.iter().map(|range| range.len() - start.len()).sum();
    let Some(parsed) = depth::parse_filled(&text, filled) else { return Outline::default() };
    let statements = flatten_blocks(parsed.suite());
    let mut module = Module::default();
    statements.iter().for_each(|statement| module.all.add(statement));
    for statement in statements {
        module.define(statement);
        module.add_reexports(&mut code, statement);
    }
    Outline { glob: module.all.glob(&module.outline), ..module.outline }
}

#[derive(Default)]
struct Module<'a> {
    outline: Outline,
    all: DunderAll<'a>,
    kinds: Kinds<'a>,
    seen: FxHashSet<(Option<&'a str>, &'a str, u8)>,
}

impl<'a> Module<'a> {
    fn define(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.add(None, &function.name, SymbolKind::Function),
            Stmt::ClassDef(class) if class.name.len() <= MAX_NAME => self.define_class(class),
            Stmt::TypeAlias(alias) => self.assign(&alias.name, None),
            Stmt::Assign(assign) => {
                assign.targets.iter().for_each(|target| self.assign(target, Some(&assign.value)))
            }
            Stmt::AnnAssign(assign) => match assign.value.as_deref() {
                _ if kinds::last_name(&assign.annotation) == "TypeAlias" => {
                    self.assign(&assign.target, None)
                }
                Some(value) => self.assign(&assign.target, Some(value)),
                None => {
                    let Expr::Name(name) = &*assign.target else { return };
                    self.add(None, &name.id, self.kinds.of_declared(&name.id, &assign.annotation));
                }
            },
            _ => {}
        }
    }

    fn define_class(&mut self, class: &'a StmtClassDef) {
        let body = flatten_blocks(&class.body);
        let kind = self.kinds.of_class(class, &body);
        self.add(None, &class.name, kind);
        for method in body.iter().filter_map(|statement| statement.as_function_def_stmt()) {
            self.add(Some(&class.name), &method.name, SymbolKind::Method);
        }
    }

    /// With no `value`, the target is a type.
    fn assign(&mut self, target: &'a Expr, value: Option<&'a Expr>) {
        match (target, value) {
            (Expr::Name(name), _) if name.id == "__all__" => {}
            (Expr::Name(name), None) => self.add(None, &name.id, SymbolKind::Passive),
            (Expr::Name(name), Some(value)) => {
                self.add(None, &name.id, self.kinds.of_value(&name.id, value))
            }
            (Expr::Tuple(targets), _) => {
                let values = value.and_then(Expr::as_tuple_expr).map(|values| &values.elts);
                for (index, target) in targets.iter().enumerate() {
                    self.assign(target, values.and_then(|values| values.get(index)).or(value));
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, parent: Option<&'a str>, name: &'a str, kind: SymbolKind) {
        if parent.is_none() {
            self.kinds.record(name, kind);
        }
        if !name.is_empty() && self.seen.insert((parent, name, kind as u8)) {
            let is_public =
                !name.starts_with('_') || parent.is_none() && self.all.names.contains(name);
            let parent = parent.map(Box::from);
            self.outline.symbols.push(Symbol { name: name.into(), kind, parent, is_public });
        }
    }

    fn add_reexports(&mut self, code: &mut Code, statement: &Stmt) {
        let (aliases, from) = match statement {
            Stmt::Import(import) => (&import.names, None),
            Stmt::ImportFrom(from) => (&from.names, Some(statements::specifier(from))),
            _ => return,
        };
        if from.as_ref().is_some_and(|from| from.len() > MAX_NAME) {
            return;
        }
        let span = code.span(statement.start().to_usize(), statement.range().into());
        let is_reexported = |alias: &Alias| {
            let name = binding(alias);
            code.is_init && !name.starts_with('_') && !name.contains('.')
                || name == Import::ANY_NAME
                || alias.asname.as_deref() == Some(&alias.name)
                || self.all.names.contains(name)
        };
        for alias in aliases.iter().filter(|alias| !alias.name.is_empty()) {
            let mut import = match &from {
                Some(from) => Import::new(from, [alias.name.as_str()]),
                None => Import::new(&alias.name, [Import::ANY_NAME]),
            };
            import.span = span.into();
            import.form = if from.is_some() { FROM } else { 0 };
            let Outline { reexports, imported, .. } = &mut self.outline;
            let list = if is_reexported(alias) { reexports } else { imported };
            list.push(Reexport { name: binding(alias).into(), import });
        }
    }
}

/// The statements of a scope, with those under its `if`, `try` and the like taken out of them.
fn flatten_blocks(body: &[Stmt]) -> Vec<&Stmt> {
    struct Flatten<'a>(Vec<&'a Stmt>);
    impl<'a> StatementVisitor<'a> for Flatten<'a> {
        fn visit_stmt(&mut self, statement: &'a Stmt) {
            self.0.push(statement);
            if !matches!(statement, Stmt::FunctionDef(_) | Stmt::ClassDef(_)) {
                walk_stmt(self, statement);
            }
        }
    }
    let mut flatten = Flatten(Vec::new());
    flatten.visit_body(body);
    flatten.0
}
