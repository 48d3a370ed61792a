//! Whether a class or a value carries behaviour.

use rustc_hash::{FxHashMap, FxHashSet};

use ruff_python_ast::helpers::{is_dunder, map_callable, map_subscript};
use ruff_python_ast::{Expr, Operator, Stmt, StmtClassDef, StmtFunctionDef};
use ruff_python_stdlib::builtins::is_exception;
use ruff_python_stdlib::str::is_cased_uppercase;

use crate::lang::SymbolKind::{self, Class, Function, Passive, Unknown};

/// A class that derives from one of these, or is so named, is passive whatever methods it has.
const PASSIVE_ENDINGS: [&str; 10] = [
    "Error",
    "Exception",
    "Warning",
    "Enum",
    "Flag",
    "Choices",
    "Protocol",
    "TypedDict",
    "NamedTuple",
    "DeclarativeContainer",
];

/// Bases that add no behaviour of the application's.
const PLAIN_BASES: [&str; 15] = [
    "object",
    "Generic",
    "ABC",
    "BaseModel",
    "RootModel",
    "BaseSettings",
    "Struct",
    "Schema",
    "SQLModel",
    "DeclarativeBase",
    "namedtuple",
    "str",
    "int",
    "float",
    "tuple",
];

/// Bases whose subclasses query and save themselves.
const ACTIVE_RECORD_BASES: [&str; 4] = ["Model", "Document", "AbstractUser", "Entity"];

const DATA_DECORATORS: [&str; 6] = ["dataclass", "define", "frozen", "mutable", "attrs", "s"];

/// Methods with these decorators describe or check data, declare an interface or wire up a class.
const PASSIVE_METHOD_ENDINGS: [&str; 9] = [
    "property",
    "setter",
    "validator",
    "serializer",
    "computed_field",
    "abstractmethod",
    "default",
    "provider",
    "provide",
];

/// Calls that make a type or a constant.
const PASSIVE_CALLS: [&str; 26] = [
    "TypeVar",
    "ParamSpec",
    "TypeVarTuple",
    "NewType",
    "TypeAliasType",
    "TypedDict",
    "NamedTuple",
    "namedtuple",
    "Enum",
    "IntEnum",
    "StrEnum",
    "Decimal",
    "Path",
    "UUID",
    "timedelta",
    "date",
    "datetime",
    "compile",
    "frozenset",
    "tuple",
    "range",
    "object",
    "int",
    "getenv",
    "_",
    "gettext_lazy",
];

/// What the module has defined so far.
#[derive(Default)]
pub struct Kinds<'a> {
    known: FxHashMap<&'a str, SymbolKind>,
    /// Errors, enumerations and the like, whose subclasses are passive too.
    passive_families: FxHashSet<&'a str>,
}

/// The `c` of `a.b.c`, `c[int]` or `c()`.
pub fn last_name(expression: &Expr) -> &str {
    match map_subscript(map_callable(expression)) {
        Expr::Name(name) => &name.id,
        Expr::Attribute(member) => &member.attr,
        _ => "",
    }
}

impl<'a> Kinds<'a> {
    pub fn record(&mut self, name: &'a str, kind: SymbolKind) {
        self.known.insert(name, kind);
    }

    pub fn of_class(&mut self, class: &'a StmtClassDef, body: &[&Stmt]) -> SymbolKind {
        let bases = || class.bases().iter().map(last_name);
        let is_passive_family = |base: &str| {
            PASSIVE_ENDINGS.iter().any(|ending| base.ends_with(ending))
                || is_exception(base, 14)
                || self.passive_families.contains(base)
        };
        let is_named_error = class.name.ends_with("Error") || class.name.ends_with("Exception");
        if is_named_error || bases().any(is_passive_family) {
            // A class that derives from a protocol implements it, so it may have behaviour.
            if !bases().any(|base| base == "Protocol") {
                self.passive_families.insert(&class.name);
            }
            return Passive;
        }
        let is_table =
            class.keywords().iter().any(|keyword| keyword.arg.as_deref() == Some("table"))
                || body.iter().any(|statement| is_column(statement));
        let is_active_record = class.bases().iter().any(|base| self.is_active_record_base(base))
            || body.iter().any(|statement| is_django_field(statement));
        let mut methods = body.iter().filter_map(|statement| statement.as_function_def_stmt());
        let inherits = class.bases().iter().any(|base| self.defined(base) == Some(Class));
        let behaves = |method| is_behaviour(method) && !(is_table && is_accessor(method));
        if is_active_record || inherits || methods.any(behaves) {
            return Class;
        }
        let is_plain =
            |base| PLAIN_BASES.contains(&last_name(base)) || self.defined(base) == Some(Passive);
        let mut decorators = class.decorator_list.iter().map(|it| last_name(&it.expression));
        let is_data = is_table
            || class.bases().iter().all(is_plain)
            || decorators.any(|decorator| DATA_DECORATORS.contains(&decorator))
            || body.iter().any(|statement| statement.is_ann_assign_stmt())
                && !body.iter().any(|statement| statement.is_assign_stmt());
        if is_data { Passive } else { Unknown }
    }

    pub fn of_value(&self, name: &str, value: &Expr) -> SymbolKind {
        let is_constant = is_cased_uppercase(name) || is_dunder(name);
        let is_type = !is_constant && name.trim_start_matches('_').starts_with(char::is_uppercase);
        let passive_if = |is_passive| if is_passive { Passive } else { Unknown };
        match value {
            Expr::Lambda(_) => Function,
            Expr::Name(_) | Expr::Attribute(_) => {
                self.defined(value).unwrap_or(passive_if(is_constant))
            }
            Expr::Call(call) => match self.defined(&call.func) {
                Some(kind @ (Class | Passive)) => kind,
                _ => passive_if(PASSIVE_CALLS.contains(&last_name(value))),
            },
            Expr::Subscript(_) => passive_if(is_constant || is_type),
            Expr::BinOp(union) if union.op == Operator::BitOr && is_type => Passive,
            Expr::FString(_) | Expr::UnaryOp(_) | Expr::Compare(_) => Passive,
            // A list or a dictionary that is not named as a constant may be the module's state.
            _ => passive_if(is_constant || value.is_literal_expr() || value.is_tuple_expr()),
        }
    }

    /// The kind of `name: annotation` with no value, as in a stub.
    pub fn of_declared(&self, name: &str, annotation: &Expr) -> SymbolKind {
        let is_scalar = matches!(last_name(annotation), "str" | "int" | "float" | "bool" | "Final");
        let fallback = if is_scalar || is_cased_uppercase(name) { Passive } else { Unknown };
        self.defined(annotation).unwrap_or(fallback)
    }

    fn defined(&self, expression: &Expr) -> Option<SymbolKind> {
        self.known.get(map_subscript(expression).as_name_expr()?.id.as_str()).copied()
    }

    fn is_active_record_base(&self, base: &Expr) -> bool {
        self.defined(base).is_none() && ACTIVE_RECORD_BASES.contains(&last_name(base))
    }
}

fn is_behaviour(method: &StmtFunctionDef) -> bool {
    let name = method.name.as_str();
    let mut decorators = method.decorator_list.iter().map(|it| last_name(&it.expression));
    let is_protocol = is_dunder(name) && !matches!(name, "__call__" | "__enter__" | "__aenter__");
    !is_protocol
        && name != "model_post_init"
        && !decorators.any(|it| PASSIVE_METHOD_ENDINGS.iter().any(|ending| it.ends_with(ending)))
}

/// Whether a row's method works on that row alone. The outline skips bodies, so the signature tells.
fn is_accessor(method: &StmtFunctionDef) -> bool {
    method.parameters.len() == 1
        && method.parameters.includes("self")
        && !method.is_async
        && !matches!(method.name.as_str(), "save" | "delete")
}

fn is_django_field(statement: &Stmt) -> bool {
    let value = match statement {
        Stmt::Assign(assign) => Some(&*assign.value),
        Stmt::AnnAssign(assign) => assign.value.as_deref(),
        _ => None,
    };
    value.filter(|value| value.is_call_expr()).is_some_and(|value| {
        let owner = map_callable(value).as_attribute_expr().map(|field| last_name(&field.value));
        owner == Some("models") || last_name(value) == "ForeignKey"
    })
}

/// Whether a statement in a class maps it to a table, as SQLAlchemy does.
fn is_column(statement: &Stmt) -> bool {
    let is_field = |value: &Expr| {
        value.is_call_expr() && matches!(last_name(value), "Column" | "mapped_column")
    };
    match statement {
        Stmt::Assign(assign) => {
            is_field(&assign.value)
                || assign
                    .targets
                    .iter()
                    .any(|it| matches!(last_name(it), "__tablename__" | "__table__"))
        }
        Stmt::AnnAssign(assign) => {
            last_name(&assign.annotation) == "Mapped"
                || assign.value.as_deref().is_some_and(is_field)
        }
        _ => false,
    }
}
