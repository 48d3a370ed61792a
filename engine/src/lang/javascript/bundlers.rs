//! Reads the usual literal forms of a bundler's settings. They are never run.

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, SourceType};
use rustc_hash::FxHashMap;

use super::aliases::{Alias, Aliases, Fit, To};
use super::classify::names;
use super::collect::key_name;
use super::resolve::is_relative;
use super::script::Script;
use crate::lang::with_parser_stack;
use crate::path;
use crate::tree::Tree;

/// An absolute path is written as this and then a project path, so that texts can be joined as they are.
const ROOT: &str = "\0/";

/// The expressions that are looked at for one value, since names may refer to each other.
const MAX_STEPS: usize = 200;

/// Adds what the settings in `file` define. Returns their `srcDir`.
pub fn read(tree: &Tree, file: &str, text: &str, found: &mut Aliases) -> Option<String> {
    let is_json = matches!(path::extension(file), "json" | "babelrc");
    let text = if is_json { format!("({text}\n)") } else { text.into() };
    let script = Script::new(&text, 0..text.len(), SourceType::ts(), None);
    with_parser_stack(|| {
        let arena = Allocator::new();
        let program = script.parse(&arena, script.whole(), script.dialect).program?;
        let (values, functions) = Default::default();
        let mut reader =
            Reader { tree, file, text: &text, found, values, functions, source: None, steps: 0 };
        Bindings(&mut reader).visit_program(&program);
        reader.visit_program(&program);
        reader.source
    })
}

struct Reader<'r, 'a> {
    tree: &'r Tree,
    file: &'r str,
    text: &'r str,
    found: &'r mut Aliases,
    values: FxHashMap<&'a str, &'a Expression<'a>>,
    /// The functions that only return something, each with its first parameter.
    functions: FxHashMap<&'a str, (&'a str, &'a Expression<'a>)>,
    source: Option<String>,
    steps: usize,
}

/// The name and value of the parameter of the function that is being followed.
type Parameter<'p> = Option<(&'p str, &'p str)>;

impl<'a> Reader<'_, 'a> {
    /// The expression that a name stands for.
    fn meaning(&self, expression: &'a Expression<'a>) -> &'a Expression<'a> {
        let expression = expression.get_inner_expression();
        let named = expression.get_identifier_reference().and_then(|it| self.values.get(&*it.name));
        named.map_or(expression, |value| value.get_inner_expression())
    }

    fn evaluate(&mut self, expression: &'a Expression<'a>, bound: Parameter) -> Option<String> {
        self.steps = self.steps.checked_sub(1)?;
        let (file, folder) = ([ROOT, self.file].concat(), [ROOT, path::parent(self.file)].concat());
        let value = match expression.get_inner_expression() {
            Expression::StringLiteral(literal) => literal.value.to_string(),
            Expression::TemplateLiteral(template) => {
                let mut text = String::new();
                for (index, part) in template.quasis.iter().enumerate() {
                    text += &part.value.raw;
                    if let Some(inner) = template.expressions.get(index) {
                        text += &self.evaluate(inner, bound)?;
                    }
                }
                text
            }
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
                self.evaluate(&sum.left, bound)? + &self.evaluate(&sum.right, bound)?
            }
            Expression::Identifier(name) => match (name.name.as_str(), bound) {
                (name, Some((parameter, value))) if name == parameter => value.into(),
                ("__dirname", _) => folder,
                ("__filename", _) => file,
                (name, _) => self.evaluate(self.values.get(name)?, None)?,
            },
            Expression::StaticMemberExpression(member) => {
                match (self.meaning(&member.object), member.property.name.as_str()) {
                    (Expression::ImportMeta(_), "dirname" | "dir") => folder,
                    (Expression::ImportMeta(_), "url" | "filename") => file,
                    (Expression::ObjectExpression(object), key) => {
                        self.evaluate(property(object, key)?, None)?
                    }
                    (url, "pathname" | "href") => self.evaluate(url, bound)?,
                    _ => return None,
                }
            }
            Expression::NewExpression(new) if new.callee.is_specific_id("URL") => {
                let [place, base] = &self.arguments(&new.arguments, bound)?[..] else {
                    return None;
                };
                join(base.rsplit_once('/')?.0, place)
            }
            Expression::CallExpression(call) => {
                let arguments = self.arguments(&call.arguments, bound)?;
                self.call(call, &arguments)?
            }
            _ => return None,
        };
        // Texts that are joined to themselves would double with each step.
        Some(value).filter(|value| value.len() <= 4096)
    }

    fn arguments(&mut self, list: &'a [Argument<'a>], bound: Parameter) -> Option<Vec<String>> {
        list.iter().map(|it| self.evaluate(it.as_expression()?, bound)).collect()
    }

    fn call(&mut self, call: &'a CallExpression<'a>, arguments: &[String]) -> Option<String> {
        let own = call.callee.get_identifier_reference();
        if let Some(&(parameter, body)) = own.and_then(|it| self.functions.get(&*it.name)) {
            return self.evaluate(body, Some((parameter, arguments.first().map_or("", |it| it))));
        }
        let working_folder = [ROOT, &self.found.folder].concat();
        let joined = |start: &str, parts: &[String]| {
            parts.iter().fold(start.to_string(), |so_far, part| join(&so_far, part))
        };
        Some(match (names(&call.callee), arguments) {
            (("require", "resolve"), [place]) if is_relative(place) => {
                join(&[ROOT, path::parent(self.file)].concat(), place)
            }
            (("require", "resolve"), [package])
                if call.callee.is_specific_member_access("require", "resolve") =>
            {
                package.clone()
            }
            ((_, "cwd"), []) => working_folder,
            ((_, "resolve"), parts) => joined(&working_folder, parts),
            ((_, "join"), [first, rest @ ..]) => joined(first, rest),
            ((_, "dirname"), [place]) => join(place, ".."),
            ((_, "fileURLToPath" | "normalize" | "normalizePath" | "realpathSync"), [place]) => {
                place.clone()
            }
            _ => return None,
        })
    }

    fn text_of(&mut self, expression: &'a Expression<'a>) -> Option<String> {
        self.steps = MAX_STEPS;
        self.evaluate(expression, None)
    }

    /// What a value means as the target of an alias.
    fn target(&self, value: &str) -> To {
        let ending = if value.ends_with('/') { "/" } else { "" };
        let (base, place) = match value.strip_prefix(&ROOT[..1]) {
            Some(place) => ("", place),
            None => (&*self.found.folder, value),
        };
        let place = path::join(base, place.trim_end_matches("/*"));
        let first = path::join(base, path::parts(value).next().unwrap_or_default());
        if value.starts_with(['\0', '.', '/']) || self.tree.dir(&first).is_some() {
            return To::Path(place + ending);
        }
        To::Package(value.into())
    }

    fn folders(&mut self, list: &'a Expression<'a>) -> Vec<String> {
        let items = match self.meaning(list) {
            Expression::ArrayExpression(array) => {
                array.elements.iter().filter_map(|it| it.as_expression()).collect()
            }
            single => vec![single],
        };
        let values = Vec::from_iter(items.into_iter().filter_map(|item| self.text_of(item)));
        let folders = values.iter().filter_map(|value| self.target(value).into_path());
        folders.map(|folder| path::join("", &folder)).collect()
    }

    /// Babel writes a regular expression as a string that starts with `^`.
    fn add_alias(&mut self, written: &str, value: &'a Expression<'a>) {
        let value = match self.meaning(value) {
            Expression::ArrayExpression(choices) => {
                choices.elements.first().and_then(|it| it.as_expression())
            }
            value => Some(value),
        };
        let Some(value) = value.and_then(|value| self.text_of(value)) else { return };
        let Some(pattern) = written.strip_prefix('^') else {
            return self.found.list.push(Alias::new(written, self.target(&value)));
        };
        let whole = pattern.trim_end_matches('$');
        let start = whole.strip_suffix("(.*)").or(whole.strip_suffix("(.+)")).unwrap_or(whole);
        let fit = if start == whole && whole != pattern { Fit::Nothing } else { Fit::Anything };
        let to = self.target(value.trim_end_matches("$1").trim_end_matches("\\1"));
        if !start.is_empty() && !start.contains(['(', '[', '*', '+', '?', '|', '{']) {
            self.found.list.push(Alias {
                start: start.replace('\\', ""),
                fit,
                ..Alias::new("", to)
            });
        }
    }

    /// A table of aliases, or a list of `{ find, replacement }`. `depth` bounds the spreads.
    fn add_aliases(&mut self, table: &'a Expression<'a>, depth: u8) {
        match self.meaning(table) {
            Expression::ObjectExpression(object) => {
                for entry in &object.properties {
                    match entry {
                        ObjectPropertyKind::ObjectProperty(it) => {
                            key_name(&it.key)
                                .into_iter()
                                .for_each(|key| self.add_alias(key, &it.value));
                        }
                        ObjectPropertyKind::SpreadProperty(it) if depth == 0 => {
                            self.add_aliases(&it.argument, 1);
                        }
                        ObjectPropertyKind::SpreadProperty(_) => {}
                    }
                }
            }
            Expression::ArrayExpression(list) => {
                for item in list.elements.iter().filter_map(|it| it.as_expression()) {
                    self.add_listed_alias(item);
                }
            }
            _ => {}
        }
    }

    fn add_listed_alias(&mut self, item: &'a Expression<'a>) -> Option<()> {
        let Expression::ObjectExpression(entry) = self.meaning(item) else { return None };
        let find = property(entry, "find").or(property(entry, "name"))?;
        let written = match find {
            Expression::RegExpLiteral(_) => {
                let (pattern, _) = find.span().source_text(self.text)[1..].rsplit_once('/')?;
                ["^", pattern.trim_start_matches('^')].concat()
            }
            _ => self.text_of(find)?,
        };
        self.add_alias(&written, property(entry, "replacement").or(property(entry, "alias"))?);
        Some(())
    }
}

impl<'a> Visit<'a> for Reader<'_, 'a> {
    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        let (value, tool) = (&self.alloc(it).value, path::name(self.file));
        let inner = |key| match self.meaning(value) {
            Expression::ObjectExpression(object) => property(object, key),
            _ => None,
        };
        let (modules, lib, dirs) = (inner("modules"), inner("lib"), inner("dirs"));
        let is_off =
            matches!(inner("autoImport"), Some(Expression::BooleanLiteral(it)) if !it.value);
        match key_name(&it.key).unwrap_or_default() {
            // These hold only for tests, or only for the bundler's own loaders.
            "test" | "jest" | "resolveLoader" => return,
            "alias" | "entries" | "resolveAlias" | "extraNodeModules" | "_moduleAliases" => {
                self.add_aliases(value, 0);
            }
            "resolve" => {
                let roots = modules.map(|list| self.folders(list));
                self.found.roots.extend(roots.into_iter().flatten());
            }
            "root" => {
                let folders = self.folders(value);
                let is_served = tool.starts_with("vite") || tool.starts_with("astro");
                if is_served { &mut self.found.served } else { &mut self.found.roots }
                    .extend(folders);
            }
            "files" => lib.into_iter().for_each(|lib| self.add_alias("$lib", lib)),
            "srcDir" => self.source = self.folders(value).pop(),
            "imports" => {
                self.found.has_auto_imports_off |= is_off;
                let listed = match dirs {
                    Some(Expression::ArrayExpression(list)) => &list.elements[..],
                    _ => &[],
                };
                for item in listed.iter().filter_map(|it| it.as_expression()) {
                    let folder = self.text_of(item);
                    self.found.auto_imported.extend(folder);
                }
            }
            _ => {}
        }
        walk::walk_object_property(self, it);
    }

    /// `config.resolve.alias = {…}` and `config.resolve.alias["@"] = …`.
    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        let it = self.alloc(it);
        if let Some(member) = it.left.as_member_expression() {
            match member.static_property_name() {
                Some("alias") => self.add_aliases(&it.right, 0),
                Some(key) if names(member.object()).1 == "alias" => self.add_alias(key, &it.right),
                _ => {}
            }
        }
        walk::walk_assignment_expression(self, it);
    }

    /// `config.resolve.alias.set("@", …)`, `Object.assign(config.resolve.alias, {…})` and
    /// `config.resolve.modules.push(…)`.
    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        let it = self.alloc(it);
        walk::walk_call_expression(self, it);
        let Expression::StaticMemberExpression(method) = &it.callee else { return };
        let arguments = Vec::from_iter(it.arguments.iter().filter_map(Argument::as_expression));
        match (method.property.name.as_str(), &arguments[..]) {
            ("set", [key, value]) if is_on_aliases(&method.object) => {
                self.text_of(key).iter().for_each(|key| self.add_alias(key, value));
            }
            ("assign", [table, added]) if names(table).1 == "alias" => self.add_aliases(added, 0),
            ("push" | "unshift" | "add" | "prepend", [folder])
                if names(&method.object).1 == "modules" =>
            {
                let folders = self.folders(folder);
                self.found.roots.extend(folders);
            }
            _ => {}
        }
    }
}

/// Collects what the names of the file stand for. Scopes are not told apart.
struct Bindings<'b, 'r, 'a>(&'b mut Reader<'r, 'a>);

impl<'a> Bindings<'_, '_, 'a> {
    fn add_function(&mut self, name: &'a str, function: &'a Function<'a>) {
        if let Some([Statement::ReturnStatement(only)]) =
            function.body.as_ref().map(|it| &it.statements[..])
            && let Some(value) = &only.argument
        {
            self.0.functions.insert(name, (first_parameter(&function.params), value));
        }
    }
}

impl<'a> Visit<'a> for Bindings<'_, '_, 'a> {
    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        let it = self.alloc(it);
        if let (BindingPattern::BindingIdentifier(name), Some(value)) = (&it.id, &it.init) {
            let name = name.name.as_str();
            match value {
                Expression::FunctionExpression(function) => self.add_function(name, function),
                Expression::ArrowFunctionExpression(arrow) => {
                    let returned = || match &arrow.get_function_body()?.statements[..] {
                        [Statement::ReturnStatement(only)] => only.argument.as_ref(),
                        _ => None,
                    };
                    if let Some(body) = arrow.get_expression().or_else(returned) {
                        self.0.functions.insert(name, (first_parameter(&arrow.params), body));
                    }
                }
                _ => _ = self.0.values.entry(name).or_insert(value),
            }
        }
        walk::walk_variable_declarator(self, it);
    }

    fn visit_statement(&mut self, it: &Statement<'a>) {
        if let Statement::FunctionDeclaration(function) = self.alloc(it)
            && let Some(name) = &function.id
        {
            self.add_function(name.name.as_str(), function);
        }
        walk::walk_statement(self, it);
    }
}

fn first_parameter<'a>(parameters: &FormalParameters<'a>) -> &'a str {
    let first = parameters.items.first().and_then(|it| it.pattern.get_binding_identifier());
    first.map_or("", |name| name.name.as_str())
}

fn property<'a>(object: &'a ObjectExpression<'a>, key: &str) -> Option<&'a Expression<'a>> {
    let mut properties = object.properties.iter().filter_map(|it| it.as_property());
    properties.find(|it| key_name(&it.key) == Some(key)).map(|it| &it.value)
}

/// Whether this is `….alias`, or a chain of `set` calls on it.
fn is_on_aliases(mut expression: &Expression) -> bool {
    while let Expression::CallExpression(call) = expression
        && let Expression::StaticMemberExpression(method) = &call.callee
    {
        expression = &method.object;
    }
    names(expression).1 == "alias"
}

fn join(start: &str, part: &str) -> String {
    let ending = if part.ends_with('/') { "/" } else { "" };
    match start.strip_prefix(&ROOT[..1]) {
        _ if part.starts_with(&ROOT[..1]) => part.into(),
        Some(folder) => [ROOT, &path::join(&path::join("", folder), part), ending].concat(),
        None => [start, "/", part].concat(),
    }
}
