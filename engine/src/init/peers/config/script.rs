//! What a JavaScript config exports, as far as that can be read without running it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType, Span};
use serde_json::{Map, Value, json};

use super::Configs;
use crate::lang::{self, Problem};
use crate::path;
use crate::text::Lines;

/// An object with this key stands for what only running the script would give. It has the place.
pub const COMPUTED: &str = "$computed";

/// Where that is a call, this key has its arguments.
pub const ARGUMENTS: &str = "$arguments";

/// Constants that are built from each other can double in size with each line.
const MAX_COPIED_BYTES: usize = 16 << 20;

const EXPORTS: &str = "module";

pub fn computed(path: &str, line: u32) -> Value {
    json!({ COMPUTED: format!("{path}:{line}") })
}

pub fn first_computed(value: &Value) -> Option<&str> {
    match value {
        Value::Array(items) => items.iter().find_map(first_computed),
        Value::Object(map) => {
            value[COMPUTED].as_str().or_else(|| map.values().find_map(first_computed))
        }
        _ => None,
    }
}

/// A path from `__dirname` starts with `/`, which stands for the project's root.
pub fn exported(configs: &Configs<'_>, path: &str, text: &str) -> Result<Value, Problem> {
    // This refuses what is nested too deeply to parse.
    if let Some(problem) = lang::parse_imports(path, text).problem {
        return Err(problem);
    }
    let (arena, mut lines) = (Allocator::default(), Lines::new(text));
    let dialect = SourceType::from_path(path).unwrap_or_default().with_unambiguous(true);
    let parsed = Parser::new(&arena, text, dialect).parse();
    if let Some(error) = parsed.diagnostics.iter().next() {
        let at = error.labels.iter().map(|label| label.offset() as usize).max();
        return Err(Problem::syntax(lines.at(at.unwrap_or(0)), &error.message));
    }
    let mut changes = Changes::default();
    changes.visit_program(&parsed.program);
    let (names, copied) = Default::default();
    let mut script =
        Script { configs, path, lines: lines.into(), changed: changes.0, names, copied };
    parsed.program.body.iter().for_each(|statement| script.read(statement));
    Ok(script.names.remove(EXPORTS).unwrap_or_else(|| computed(path, 1)))
}

struct Script<'s, 'p> {
    configs: &'s Configs<'p>,
    path: &'s str,
    lines: RefCell<Lines<'s>>,
    changed: HashMap<String, Span>,
    names: HashMap<String, Value>,
    copied: Cell<usize>,
}

impl Script<'_, '_> {
    fn read(&mut self, statement: &Statement<'_>) {
        match statement {
            Statement::VariableDeclaration(declaration) => self.declare(declaration),
            Statement::ExportDeclaration(export) => {
                if let Declaration::VariableDeclaration(declaration) = &export.declaration {
                    self.declare(declaration);
                }
            }
            Statement::ImportDeclaration(import) => {
                for specifier in import.specifiers.iter().flatten() {
                    if let ImportDeclarationSpecifier::ImportDefaultSpecifier(default) = specifier {
                        let value = self.imported(&import.source.value, import.span);
                        self.bind(&default.local.name, value);
                    }
                }
            }
            Statement::ExportDefaultDeclaration(export) => {
                if let Some(expression) = export.declaration.as_expression() {
                    self.bind(EXPORTS, self.value(expression));
                }
            }
            Statement::ExpressionStatement(statement) => {
                if let Expression::AssignmentExpression(it) = &statement.expression
                    && is_export(it)
                {
                    self.bind(EXPORTS, self.value(&it.right));
                }
            }
            _ => {}
        }
    }

    fn declare(&mut self, declaration: &VariableDeclaration<'_>) {
        for declarator in &declaration.declarations {
            let Some(value) = declarator.init.as_ref().map(|it| self.value(it)) else { continue };
            match &declarator.id {
                BindingPattern::BindingIdentifier(name) => self.bind(&name.name, value),
                BindingPattern::ObjectPattern(pattern) => {
                    for property in &pattern.properties {
                        let member = property.key.static_name().and_then(|key| value.get(&*key));
                        if let Some((name, it)) = property.value.get_identifier_name().zip(member) {
                            self.bind(&name, it.clone());
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn bind(&mut self, name: &str, mut value: Value) {
        if let Some(unknown) = self.changed.get(name).map(|span| self.unknown(*span)) {
            match &mut value {
                Value::Array(items) => items.push(unknown),
                Value::Object(map) => _ = map.insert(COMPUTED.into(), unknown[COMPUTED].clone()),
                _ => value = unknown,
            }
        }
        self.names.insert(name.into(), value);
    }

    fn unknown(&self, span: Span) -> Value {
        computed(self.path, self.lines.borrow_mut().at(span.start as usize))
    }

    fn imported(&self, specifier: &str, span: Span) -> Value {
        let file = self.configs.relative(self.path, specifier);
        file.and_then(|it| self.copy(&self.configs.data(it).ok()?)).unwrap_or(self.unknown(span))
    }

    fn copy(&self, value: &Value) -> Option<Value> {
        let has_room = || self.copied.get() <= MAX_COPIED_BYTES;
        has_room().then(|| self.copied.set(self.copied.get() + value.to_string().len()))?;
        Some(value.clone())
    }

    fn value(&self, expression: &Expression<'_>) -> Value {
        self.known(expression).unwrap_or_else(|| self.unknown(expression.span()))
    }

    fn text(&self, expression: &Expression<'_>) -> Option<String> {
        self.known(expression)?.as_str().map(String::from)
    }

    fn known(&self, expression: &Expression<'_>) -> Option<Value> {
        Some(match expression.get_inner_expression() {
            Expression::StringLiteral(it) => it.value.as_str().into(),
            Expression::BooleanLiteral(it) => it.value.into(),
            Expression::NumericLiteral(it) => (it.value as i64).into(),
            Expression::NullLiteral(_) => Value::Null,
            Expression::RegExpLiteral(it) if it.regex.flags.is_empty() => {
                it.regex.pattern.text.as_str().into()
            }
            Expression::TemplateLiteral(it) => self.template(it, false)?.into(),
            Expression::TaggedTemplateExpression(it)
                if it.tag.is_specific_member_access("String", "raw") =>
            {
                self.template(&it.quasi, true)?.into()
            }
            Expression::BinaryExpression(it) if it.operator == BinaryOperator::Addition => {
                (self.text(&it.left)? + &self.text(&it.right)?).into()
            }
            Expression::Identifier(it) if it.name == "__dirname" => self.folder(),
            Expression::Identifier(it) => self.copy(self.names.get(it.name.as_str())?)?,
            Expression::StaticMemberExpression(it) => {
                match (self.known(&it.object), it.property.name.as_str()) {
                    (None, "dirname") => self.folder(),
                    (Some(source @ Value::String(_)), "source") => source,
                    (object, key) => object?.get(key)?.clone(),
                }
            }
            Expression::ArrayExpression(it) => {
                let items = it.elements.iter().flat_map(|item| match item {
                    ArrayExpressionElement::SpreadElement(it) => self.spread(it),
                    item => Vec::from_iter(item.as_expression().map(|it| self.value(it))),
                });
                items.collect()
            }
            Expression::ObjectExpression(it) => self.object(it).into(),
            Expression::CallExpression(it) => self.call(it),
            Expression::NewExpression(it) if it.callee.is_specific_id("URL") => {
                let relative = self.text(it.arguments.first()?.as_expression()?)?;
                format!("{}/{relative}", self.folder().as_str()?).into()
            }
            _ => return None,
        })
    }

    fn folder(&self) -> Value {
        ["/", path::parent(self.path)].concat().into()
    }

    fn template(&self, template: &TemplateLiteral<'_>, is_raw: bool) -> Option<String> {
        let mut text = String::new();
        for (at, part) in template.quasis.iter().enumerate() {
            text.push_str(if is_raw { &part.value.raw } else { part.value.cooked.as_ref()? });
            if let Some(expression) = template.expressions.get(at) {
                text.push_str(&self.text(expression)?);
            }
        }
        Some(text)
    }

    fn spread(&self, spread: &SpreadElement<'_>) -> Vec<Value> {
        match self.value(&spread.argument) {
            Value::Array(items) => items,
            other => vec![other],
        }
    }

    fn object(&self, object: &ObjectExpression<'_>) -> Map<String, Value> {
        let mut map = Map::new();
        for property in &object.properties {
            let added = match property {
                ObjectPropertyKind::SpreadProperty(it) => self.value(&it.argument),
                ObjectPropertyKind::ObjectProperty(it) => {
                    let key = it.key.static_name().map(String::from);
                    match key.or_else(|| self.text(it.key.as_expression()?)) {
                        Some(key) => Map::from_iter([(key, self.value(&it.value))]).into(),
                        None => self.unknown(it.span),
                    }
                }
            };
            if let Value::Object(entries) = added {
                map.extend(entries);
            }
        }
        map
    }

    fn call(&self, call: &CallExpression<'_>) -> Value {
        let arguments = Vec::from_iter(call.arguments.iter().flat_map(|argument| match argument {
            Argument::SpreadElement(it) => self.spread(it),
            argument => Vec::from_iter(argument.as_expression().map(|it| self.value(it))),
        }));
        let texts: Option<Vec<&str>> = arguments.iter().map(Value::as_str).collect();
        let receiver = call.callee.as_member_expression().map(MemberExpression::object);
        let is_on_path = receiver.is_none_or(|it| it.is_specific_id("path"));
        let known = match (call.callee_name(), texts.as_deref()) {
            (Some("require"), Some([specifier])) => Some(self.imported(specifier, call.span)),
            (Some("fileURLToPath"), Some([path])) => Some((*path).into()),
            (Some("resolve"), Some([specifier]))
                if receiver.is_some_and(|it| it.is_specific_id("require")) =>
            {
                Some((*specifier).into())
            }
            (Some("cwd"), Some([])) => Some(self.folder()),
            (Some("join" | "resolve"), Some(parts)) if is_on_path => Some(parts.join("/").into()),
            (Some("join"), Some([separator])) => {
                let items =
                    receiver.and_then(|it| super::shaped::<Vec<String>>(&self.value(it)).ok());
                items.map(|items| items.join(separator).into())
            }
            (Some("globalIgnores"), _) => arguments.first().map(|it| json!({ "ignores": it })),
            (Some("freeze"), _) => arguments.first().cloned(),
            _ => None,
        };
        known.unwrap_or_else(|| {
            let mut unknown = self.unknown(call.span);
            unknown[ARGUMENTS] = arguments.into();
            unknown
        })
    }
}

fn is_export(assignment: &AssignmentExpression<'_>) -> bool {
    let member = assignment.left.as_member_expression();
    member.is_some_and(|it| it.is_specific_member_access("module", "exports"))
}

/// The variables that some statement alters, so that their first value is not the whole.
#[derive(Default)]
struct Changes(HashMap<String, Span>);

impl Changes {
    fn note(&mut self, mut expression: &Expression<'_>) {
        while let Some(member) = expression.get_member_expr() {
            expression = member.object();
        }
        if let Some(name) = expression.get_identifier_reference() {
            self.0.entry(name.name.to_string()).or_insert(name.span);
        }
    }
}

impl<'a> Visit<'a> for Changes {
    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        if let AssignmentTarget::AssignmentTargetIdentifier(name) = &it.left {
            self.0.entry(name.name.to_string()).or_insert(name.span);
        } else if let Some(member) = it.left.as_member_expression().filter(|_| !is_export(it)) {
            self.note(member.object());
        }
        walk::walk_assignment_expression(self, it);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        let changed = match it.callee_name() {
            Some("pop" | "push" | "shift" | "splice" | "unshift") => Some(&it.callee),
            Some("assign") => it.arguments.first().and_then(Argument::as_expression),
            _ => None,
        };
        changed.into_iter().for_each(|expression| self.note(expression));
        walk::walk_call_expression(self, it);
    }
}
