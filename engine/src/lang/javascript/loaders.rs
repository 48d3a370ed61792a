//! The ways to load a module besides `import` and `require`.

use oxc_ast::ast::*;

use super::resolve::{is_relative, without_extension};

/// What a call does with its first argument.
pub enum Loader {
    /// It loads that module.
    Module,
    /// It loads whatever matches.
    Pattern,
    /// It only finds the module's path.
    Path,
}

pub fn of(callee: &Expression) -> Option<Loader> {
    if makes_require(callee) {
        return Some(Loader::Module);
    }
    let Expression::StaticMemberExpression(member) = callee else { return None };
    let object = match member.object.get_inner_expression() {
        Expression::Identifier(name) => name.name.as_str(),
        object if is_import_meta(object) => "import.meta",
        _ => return None,
    };
    match (object, member.property.name.as_str()) {
        ("module", "require") | ("jest", "requireActual") | ("vi", "importActual") => {
            Some(Loader::Module)
        }
        ("import.meta", "glob" | "globEager" | "webpackContext") | ("require", "context") => {
            Some(Loader::Pattern)
        }
        ("import.meta" | "require", "resolve") => Some(Loader::Path),
        _ => None,
    }
}

/// The modules that AMD's `define` lists, without the three names that stand for none.
pub fn amd_modules<'r, 'a>(
    call: &'r CallExpression<'a>,
) -> impl Iterator<Item = &'r StringLiteral<'a>> {
    let arguments = call.arguments.split_last().filter(|_| call.callee.is_specific_id("define"));
    let list = arguments.and_then(|(_, before)| match before.last()? {
        Argument::ArrayExpression(list) => Some(&list.elements),
        _ => None,
    });
    list.into_iter().flatten().filter_map(|item| match item {
        ArrayExpressionElement::StringLiteral(name)
            if !matches!(name.value.as_str(), "require" | "exports" | "module") =>
        {
            Some(&**name)
        }
        _ => None,
    })
}

fn is_import_meta(expression: &Expression) -> bool {
    matches!(expression, Expression::ImportMeta(_))
}

/// Whether this is a call of `createRequire`.
pub fn makes_require(expression: &Expression) -> bool {
    matches!(expression.get_inner_expression(), Expression::CallExpression(call)
        if call.callee_name() == Some("createRequire"))
}

/// The script that `new URL("./a.js", import.meta.url)` names.
pub fn script_url<'a>(new: &NewExpression<'a>) -> Option<&'a str> {
    let [Argument::StringLiteral(path), Argument::StaticMemberExpression(base)] =
        &new.arguments[..]
    else {
        return None;
    };
    let path = path.value.as_str();
    let is_script = is_relative(path) && without_extension(path) != path;
    (is_script && new.callee.is_specific_id("URL") && is_import_meta(&base.object)).then_some(path)
}

/// The script that `new Worker(new URL(…))` runs.
pub fn worker_script<'a>(new: &NewExpression<'a>) -> Option<&'a str> {
    let Some(Argument::NewExpression(url)) = new.arguments.first() else { return None };
    let is_worker = ["Worker", "SharedWorker"].iter().any(|name| new.callee.is_specific_id(name));
    script_url(url).filter(|_| is_worker)
}
