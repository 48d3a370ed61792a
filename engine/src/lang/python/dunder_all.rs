//! A module's `__all__`, which says what `import *` takes from it.

use ruff_python_ast::{Expr, Stmt};
use rustc_hash::FxHashSet;

use super::members::binding;
use crate::lang::{Glob, Outline};

const ALL: &str = "__all__";

#[derive(Default)]
pub struct DunderAll<'a> {
    pub names: FxHashSet<&'a str>,
    is_assigned: bool,
    /// Some of it is computed or imported, so `names` may be incomplete.
    is_dynamic: bool,
}

impl<'a> DunderAll<'a> {
    /// Adds the names that a statement puts in `__all__`.
    pub fn add(&mut self, statement: &'a Stmt) {
        let is_all = |target: &Expr| target.as_name_expr().is_some_and(|name| name.id == ALL);
        let mut pending: Vec<&Expr> = match statement {
            Stmt::Assign(assign) if assign.targets.iter().any(is_all) => vec![&assign.value],
            Stmt::AugAssign(assign) if is_all(&assign.target) => vec![&assign.value],
            Stmt::AnnAssign(assign) if is_all(&assign.target) => {
                assign.value.as_deref().into_iter().collect()
            }
            Stmt::Expr(statement) => {
                let adds = |func: &Expr| {
                    func.as_attribute_expr().is_some_and(|method| {
                        is_all(&method.value) && matches!(method.attr.as_str(), "append" | "extend")
                    })
                };
                let call = statement.value.as_call_expr().filter(|call| adds(&call.func));
                call.into_iter().flat_map(|call| &call.arguments.args).collect()
            }
            Stmt::ImportFrom(from) => {
                self.is_dynamic |= from.names.iter().any(|alias| binding(alias) == ALL);
                return;
            }
            _ => return,
        };
        self.is_assigned |= !pending.is_empty();
        while let Some(expression) = pending.pop() {
            match expression {
                Expr::StringLiteral(name) => _ = self.names.insert(name.value.to_str()),
                Expr::List(list) => pending.extend(&list.elts),
                Expr::Tuple(tuple) => pending.extend(&tuple.elts),
                Expr::BinOp(sum) => {
                    pending.extend([&*sum.left, &*sum.right]);
                }
                _ => self.is_dynamic = true,
            }
        }
    }

    /// Without a complete list, `import *` takes the names that start with no underscore.
    pub fn glob(&self, outline: &Outline) -> Glob {
        if self.is_assigned && !self.is_dynamic {
            return Glob::Only(self.names.iter().copied().map(Box::from).collect());
        }
        let reexported = outline.reexports.iter().map(|reexport| &reexport.name);
        let is_hidden = |name: &str| name.starts_with('_') && !self.names.contains(name);
        Glob::Except(reexported.filter(|name| is_hidden(name)).cloned().collect())
    }
}
