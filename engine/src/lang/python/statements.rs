//! The imports in a syntax tree, of a whole file or of the pieces that the scan chose.

use std::collections::HashSet;
use std::ops::Range;

use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, walk_expr, walk_stmt};
use ruff_python_ast::{
    Alias, BoolOp, Expr, ExprCall, ModModule, Stmt, StmtIf, StmtImportFrom, UnaryOp,
};
use ruff_text_size::Ranged;

use super::depth;
use super::kinds::last_name;

const TYPE_CHECKING: &str = "TYPE_CHECKING";

pub struct Statement<'a> {
    /// Where the statement or the call starts.
    pub offset: usize,
    /// The statement, the call, or the one module of `import a, b`.
    pub bytes: Range<usize>,
    pub is_type_only: bool,
    pub form: Form<'a>,
}

pub enum Form<'a> {
    Module(&'a Alias),
    From(&'a StmtImportFrom),
    /// `import_module("a.b")`.
    Literal(&'a str),
    /// `import_module(name)`, with the argument as written.
    Computed(&'a str),
}

#[derive(Default)]
pub struct Statements<'a> {
    pub list: Vec<Statement<'a>>,
    /// The names under which the file imports `TYPE_CHECKING`.
    flag_aliases: HashSet<&'a str>,
    text: &'a str,
    /// The names under which it imports `importlib.import_module`.
    import_functions: HashSet<&'a str>,
    importlib_aliases: HashSet<&'a str>,
    /// The names under which it imports `pkgutil.resolve_name`.
    resolve_functions: HashSet<&'a str>,
    is_type_only: bool,
}

/// Which branches of an `if` only a type checker takes.
#[derive(Clone, Copy, Default)]
pub struct Guard {
    pub body: bool,
    pub otherwise: bool,
}

/// Returns `None` if `condition` does not parse as an expression.
pub fn guard_of(condition: &str) -> Option<Guard> {
    let parsed = depth::parse(&format!("({condition})")).filter(|p| p.has_valid_syntax())?;
    Some(Statements::default().guard(&parsed.suite().first()?.as_expr_stmt()?.value))
}

/// The `..a.b` of `from ..a.b import c`.
pub fn specifier(from: &StmtImportFrom) -> String {
    ".".repeat(from.level as usize) + from.module.as_ref().map_or("", |module| module.as_str())
}

impl<'a> Statements<'a> {
    pub fn of(module: &'a ModModule, text: &'a str) -> Self {
        let mut statements = Statements::default();
        statements.extend(module, text);
        statements
    }

    pub fn extend(&mut self, module: &'a ModModule, text: &'a str) {
        self.text = text;
        self.visit_body(&module.body);
    }

    /// Whether a word that the scan looks for has another name in this file.
    pub fn has_aliases(&self) -> bool {
        !self.flag_aliases.is_empty()
            || self.import_functions.iter().any(|name| *name != "import_module")
    }

    fn add(&mut self, node: impl Ranged, shown: impl Ranged, form: Form<'a>) {
        let (offset, is_type_only) = (node.start().to_usize(), self.is_type_only);
        self.list.push(Statement { offset, bytes: shown.range().into(), is_type_only, form });
    }

    fn guard(&self, condition: &Expr) -> Guard {
        let is_flag = |name: &str| name == TYPE_CHECKING || self.flag_aliases.contains(name);
        match condition {
            Expr::Name(name) => Guard { body: is_flag(&name.id), otherwise: false },
            Expr::Attribute(member) => Guard { body: is_flag(&member.attr), otherwise: false },
            Expr::UnaryOp(unary) if unary.op == UnaryOp::Not => {
                let Guard { body, otherwise } = self.guard(&unary.operand);
                Guard { body: otherwise, otherwise: body }
            }
            Expr::BoolOp(chain) => {
                let join = |a: Guard, b: Guard| match chain.op {
                    BoolOp::And => {
                        Guard { body: a.body || b.body, otherwise: a.otherwise && b.otherwise }
                    }
                    BoolOp::Or => {
                        Guard { body: a.body && b.body, otherwise: a.otherwise || b.otherwise }
                    }
                };
                chain.values.iter().map(|value| self.guard(value)).reduce(join).unwrap_or_default()
            }
            _ => Guard::default(),
        }
    }

    fn visit_if(&mut self, branches: &'a StmtIf) {
        let outside = self.is_type_only;
        let rest = branches.elif_else_clauses.iter().map(|next| (next.test.as_ref(), &next.body));
        for (test, body) in [(Some(&*branches.test), &branches.body)].into_iter().chain(rest) {
            test.into_iter().for_each(|test| self.visit_expr(test));
            let guard = test.map(|test| self.guard(test)).unwrap_or_default();
            let reached = self.is_type_only;
            self.is_type_only = reached || guard.body;
            self.visit_body(body);
            self.is_type_only = reached || guard.otherwise;
        }
        self.is_type_only = outside;
    }

    fn visit_from(&mut self, from: &'a StmtImportFrom) {
        let is_importlib = from.level == 0 && from.module.as_deref() == Some("importlib");
        for alias in &from.names {
            match (alias.name.as_str(), &alias.asname) {
                (TYPE_CHECKING, Some(flag)) => _ = self.flag_aliases.insert(flag),
                ("import_module", local) if is_importlib => {
                    self.import_functions.insert(local.as_ref().unwrap_or(&alias.name));
                }
                ("resolve_name", local) if specifier(from) == "pkgutil" => {
                    self.resolve_functions.insert(local.as_ref().unwrap_or(&alias.name));
                }
                _ => {}
            }
        }
        self.add(from, from, Form::From(from));
    }

    fn visit_call(&mut self, call: &'a ExprCall) {
        let is_builtin = is_name(&call.func, "__import__");
        let is_among = |expr: &Expr, names: &HashSet<&str>| {
            expr.as_name_expr().is_some_and(|name| names.contains(name.id.as_str()))
        };
        let is_lookup = is_member(&call.func, "pkgutil", "resolve_name")
            || is_among(&call.func, &self.resolve_functions)
            || call.func.as_attribute_expr().is_some_and(|member| {
                member.attr.as_str() == "get" && is_member(&member.value, "sys", "modules")
            });
        if is_lookup && let Some(name) = call.arguments.find_argument_value("name", 0) {
            return self.visit_lookup(call, name);
        }
        let imports = is_builtin
            || is_among(&call.func, &self.import_functions)
            || call.func.as_attribute_expr().is_some_and(|member| {
                member.attr.as_str() == "import_module"
                    && (is_name(&member.value, "importlib")
                        || is_among(&member.value, &self.importlib_aliases))
            });
        let arguments = &call.arguments;
        let Some(name) = imports.then(|| arguments.find_argument_value("name", 0)).flatten() else {
            return;
        };
        let is_certain = |literal: &&str| {
            if is_builtin {
                return arguments.len() == 1;
            }
            let package = arguments.find_argument_value("package", 1);
            !literal.starts_with('.') || package.is_some_and(|it| is_name(it, "__package__"))
        };
        let literal = name.as_string_literal_expr().map(|literal| literal.value.to_str());
        self.add_dynamic(call, name, literal.filter(is_certain));
    }

    /// Adds a look-up of `a.b` or `a.b:c` by its absolute name.
    fn visit_lookup(&mut self, node: impl Ranged, name: &'a Expr) {
        // These name the file itself, or the module of something that it already has.
        if matches!(last_name(name), "__name__" | "__module__") {
            return;
        }
        let literal = name.as_string_literal_expr().map(|literal| literal.value.to_str());
        let module = literal.and_then(|literal| literal.split(':').next());
        self.add_dynamic(node, name, module.filter(|module| !module.starts_with('.')));
    }

    fn add_dynamic(&mut self, node: impl Ranged, name: &Expr, module: Option<&'a str>) {
        let written = &self.text[name.range()];
        let shown = &written[..written.floor_char_boundary(80)];
        self.add(node.range(), node.range(), module.map_or(Form::Computed(shown), Form::Literal));
    }
}

fn is_name(expression: &Expr, name: &str) -> bool {
    expression.as_name_expr().is_some_and(|it| it.id == name)
}

fn is_member(expression: &Expr, module: &str, name: &str) -> bool {
    let member = expression.as_attribute_expr();
    member.is_some_and(|it| it.attr.as_str() == name && is_name(&it.value, module))
}

impl<'a> SourceOrderVisitor<'a> for Statements<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Import(import) => {
                for alias in &import.names {
                    if alias.name.as_str() == "importlib" {
                        self.importlib_aliases.extend(alias.asname.as_deref());
                    }
                    let shown = if import.names.len() > 1 { alias.range } else { import.range };
                    self.add(import, shown, Form::Module(alias));
                }
            }
            Stmt::ImportFrom(from) => self.visit_from(from),
            Stmt::If(branches) => self.visit_if(branches),
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Call(call) => self.visit_call(call),
            Expr::Subscript(item)
                if item.ctx.is_load() && is_member(&item.value, "sys", "modules") =>
            {
                self.visit_lookup(item, &item.slice);
            }
            _ => {}
        }
        walk_expr(self, expression);
    }
}
