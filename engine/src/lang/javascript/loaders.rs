//! The ways to load a module besides `import` and `require`.

use oxc_ast::ast::*;

use super::collect::key_name;
use super::resolve::{is_relative, without_extension};

/// What a call does with its first argument.
pub enum Loader {
    /// It loads that module, or finds its path for something else to load.
    Module,
    /// It loads what those globs match.
    Glob,
    /// It loads from that folder.
    Context,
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
        ("module", "require")
        | ("jest", "requireActual")
        | ("vi", "importActual")
        | ("import.meta" | "require", "resolve") => Some(Loader::Module),
        ("import.meta", "glob" | "globEager") | ("Astro", "glob") => Some(Loader::Glob),
        ("import.meta", "webpackContext") | ("require", "context") => Some(Loader::Context),
        _ => None,
    }
}

/// The modules that AMD's `define` or `require` lists, without the three names that stand for none.
pub fn amd_modules<'r, 'a>(
    call: &'r CallExpression<'a>,
) -> impl Iterator<Item = &'r StringLiteral<'a>> {
    let arguments = Some(&call.arguments).filter(|it| it.len() > 1 && is_amd(call));
    let list = arguments.into_iter().flatten().take(2).find_map(|argument| match argument {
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

/// Whether the functions among its arguments are handed the real `require`.
pub fn is_amd(call: &CallExpression) -> bool {
    ["define", "require", "requirejs"].iter().any(|name| call.callee.is_specific_id(name))
        || call.callee.is_specific_member_access("require", "ensure")
}

/// The globs of `import.meta.glob`, if they are all literals.
pub fn globs<'a>(argument: &Expression<'a>) -> Option<Vec<&'a str>> {
    match argument {
        Expression::ArrayExpression(list) => {
            list.elements.iter().map(|it| literal(it.as_expression()?)).collect()
        }
        single => Some(vec![literal(single)?]),
    }
}

/// Whether `require.context` looks into subfolders, and its regular expression as `regex` writes it.
pub fn context_options(call: &CallExpression, text: &str) -> Option<[String; 2]> {
    let mut options =
        Vec::from_iter(call.arguments[1..].iter().filter_map(Argument::as_expression));
    if let [Expression::ObjectExpression(named)] = options[..] {
        let named = named.properties.iter().filter_map(|it| it.as_property());
        let is_read = |key: &PropertyKey| matches!(key_name(key), Some("recursive" | "regExp"));
        options = named.filter(|it| is_read(&it.key)).map(|it| &it.value).collect();
    }
    let (mut is_deep, mut pattern) = (true, String::new());
    for option in options.into_iter().take(2) {
        match option {
            Expression::BooleanLiteral(flag) => is_deep = flag.value,
            Expression::RegExpLiteral(it) => {
                let (written, flags) = it.span.source_text(text)[1..].rsplit_once('/')?;
                pattern = [if flags.contains('i') { "(?i)" } else { "" }, written].concat();
            }
            _ => return None,
        }
    }
    Some([is_deep.to_string(), pattern])
}

pub fn literal<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression.get_inner_expression() {
        Expression::StringLiteral(literal) => Some(literal.value.as_str()),
        Expression::TemplateLiteral(template) => Some(template.single_quasi()?.as_str()),
        _ => None,
    }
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
