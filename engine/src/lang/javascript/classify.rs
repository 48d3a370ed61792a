//! Tells values that carry behaviour from those that do not.

use std::rc::Rc;

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use rustc_hash::FxHashMap;

use super::collect::{Load, key_name};
use crate::lang::{Import, SymbolKind};

/// Decorators of injection modules and UI components.
const PASSIVE_DECORATORS: [&str; 6] =
    ["Module", "NgModule", "Component", "Directive", "Pipe", "customElement"];
const SERVICE_DECORATORS: [&str; 6] =
    ["Injectable", "injectable", "Controller", "Service", "Resolver", "EntityRepository"];
const DATA_DECORATORS: [&str; 7] =
    ["Entity", "ViewEntity", "Schema", "Table", "ObjectType", "InputType", "ArgsType"];
/// The name endings of errors and components, and of the classes that they extend.
const PASSIVE_ENDINGS: [&str; 4] = ["Error", "Exception", "Component", "Element"];
const DATA_ENDINGS: [&str; 12] = [
    "Dto", "DTO", "Entity", "Input", "Args", "Event", "Command", "Query", "Request", "Response",
    "Payload", "Params",
];
/// A call that starts with one of these gives a component, a schema, a token or plain data.
const PASSIVE_MAKERS: [&str; 26] = [
    "memo",
    "forwardRef",
    "lazy",
    "dynamic",
    "styled",
    "observer",
    "createContext",
    "React",
    "defineComponent",
    "defineAsyncComponent",
    "css",
    "gql",
    "z",
    "yup",
    "Joi",
    "Symbol",
    "BigInt",
    "Number",
    "String",
    "Math",
    "Map",
    "Set",
    "RegExp",
    "Date",
    "URL",
    "InjectionToken",
];

#[derive(Clone)]
pub enum Value<'a> {
    /// A value that is defined here, with its methods and whether each is public.
    Own(SymbolKind, Rc<[(&'a str, bool)]>),
    /// The export `name` of the module at `specifier`.
    Imported { specifier: &'a str, name: &'a str, form: u8, is_type: bool },
}

impl From<SymbolKind> for Value<'_> {
    fn from(kind: SymbolKind) -> Self {
        Value::Own(kind, Rc::default())
    }
}

impl<'a> Value<'a> {
    fn kind(&self) -> SymbolKind {
        if let Value::Own(kind, _) = self { *kind } else { SymbolKind::Unknown }
    }

    /// Whether this is defined here, and only as a type.
    pub fn is_type(&self) -> bool {
        self.kind() == SymbolKind::Type
    }

    /// What `export type` offers of this value. Its methods can still be called on an instance.
    pub fn into_type(self) -> Value<'a> {
        match self {
            Value::Own(_, methods) => Value::Own(SymbolKind::Type, methods),
            Value::Imported { specifier, name, form, .. } => {
                Value::Imported { specifier, name, form, is_type: true }
            }
        }
    }

    /// An object or a namespace with these members.
    pub fn group(members: impl Iterator<Item = (Option<&'a str>, Value<'a>)>) -> Value<'a> {
        let (mut methods, mut kind) = (Vec::new(), SymbolKind::Passive);
        for (name, value) in members {
            match value.kind() {
                SymbolKind::Function => {
                    methods.extend(name.map(|name| (name, !name.starts_with('_'))));
                    kind = SymbolKind::Class;
                }
                SymbolKind::Class => kind = SymbolKind::Class,
                SymbolKind::Unknown if kind == SymbolKind::Passive => kind = SymbolKind::Unknown,
                _ => {}
            }
        }
        Value::Own(kind, methods.into())
    }

    pub fn member(&self, name: &'a str) -> Value<'a> {
        match *self {
            Value::Imported { specifier, name: Import::ANY_NAME, form, is_type } => {
                Value::Imported { specifier, name, form, is_type }
            }
            Value::Own(SymbolKind::Passive, _) => SymbolKind::Passive.into(),
            _ => SymbolKind::Unknown.into(),
        }
    }
}

/// The top-level names of a file.
#[derive(Default)]
pub struct Locals<'a> {
    pub values: FxHashMap<&'a str, Value<'a>>,
    pub is_jsx_file: bool,
}

impl<'a> Locals<'a> {
    pub fn declared(&self, name: &str) -> Value<'a> {
        self.values.get(name).cloned().unwrap_or(SymbolKind::Unknown.into())
    }

    /// What `name` means in an expression, whose result is there at run time whatever it names.
    pub fn get(&self, name: &str) -> Value<'a> {
        let value = self.declared(name);
        if value.is_type() { SymbolKind::Passive.into() } else { value }
    }

    /// The value of `expression`, which is bound to `name`.
    pub fn expression(&self, name: &str, expression: &Expression<'a>) -> Value<'a> {
        use SymbolKind::{Passive, Unknown};
        if let Some(load) = Load::giving(expression)
            && let Some(specifier) = load.specifier()
        {
            let (name, form) = (Import::ANY_NAME, load.form);
            return Value::Imported { specifier, name, form, is_type: false };
        }
        let value = match expression.get_inner_expression() {
            Expression::Identifier(other) if other.name == "undefined" => Passive.into(),
            Expression::Identifier(other) => self.get(&other.name),
            Expression::FunctionExpression(function) => self.function(name, function),
            Expression::ArrowFunctionExpression(arrow) => {
                self.callable(name, |finder| finder.visit_arrow_function_expression(arrow))
            }
            Expression::ClassExpression(class) => self.class(name, class),
            Expression::ObjectExpression(object) => self.object(object),
            Expression::ArrayExpression(array) => {
                let mut items = array.elements.iter().filter_map(|item| item.as_expression());
                let is_data = items.all(|item| self.expression("", item).kind() == Passive);
                if is_data { Passive } else { Unknown }.into()
            }
            Expression::StaticMemberExpression(_) if names(expression).0 == "process" => {
                Passive.into()
            }
            Expression::StaticMemberExpression(member) if !member.object.is_member_expression() => {
                self.expression("", &member.object).member(member.property.name.as_str())
            }
            Expression::NewExpression(new) => match (&new.callee, names(&new.callee).1) {
                (_, class) if PASSIVE_MAKERS.contains(&class) || class.ends_with("Error") => {
                    Passive.into()
                }
                (Expression::Identifier(_), class) => match self.get(class) {
                    own @ Value::Own(..) => own,
                    Value::Imported { .. } => Unknown.into(),
                },
                _ => Unknown.into(),
            },
            Expression::CallExpression(call) if names(&call.callee) == ("Object", "freeze") => {
                let frozen = call.arguments.first().and_then(Argument::as_expression);
                frozen.map_or(Unknown.into(), |frozen| self.expression(name, frozen))
            }
            Expression::CallExpression(_) | Expression::TaggedTemplateExpression(_) => {
                if PASSIVE_MAKERS.contains(&names(expression).0) { Passive } else { Unknown }.into()
            }
            Expression::LogicalExpression(choice) if choice.right.is_literal() => Passive.into(),
            Expression::TemplateLiteral(_)
            | Expression::UnaryExpression(_)
            | Expression::BinaryExpression(_)
            | Expression::JSXElement(_)
            | Expression::JSXFragment(_) => Passive.into(),
            other => if other.is_literal() { Passive } else { Unknown }.into(),
        };
        let is_constant = name.len() > 1 && !name.contains(char::is_lowercase);
        match value {
            Value::Own(Unknown, _) if is_constant || self.is_component_name(name) => Passive.into(),
            value => value,
        }
    }

    pub fn function(&self, name: &str, function: &Function<'a>) -> Value<'a> {
        self.callable(name, |finder| {
            function.body.iter().for_each(|b| finder.visit_function_body(b))
        })
    }

    fn callable(&self, name: &str, search: impl FnOnce(&mut JsxFinder)) -> Value<'a> {
        let mut finder = JsxFinder(self.is_component_name(name));
        if !finder.0 && (name == "default" || name.starts_with(char::is_uppercase)) {
            search(&mut finder);
        }
        if finder.0 { SymbolKind::Passive } else { SymbolKind::Function }.into()
    }

    fn is_component_name(&self, name: &str) -> bool {
        self.is_jsx_file
            && name.starts_with(char::is_uppercase)
            && name.contains(char::is_lowercase)
    }

    fn object(&self, object: &ObjectExpression<'a>) -> Value<'a> {
        Value::group(object.properties.iter().filter_map(|property| {
            let (name, value) = match property {
                ObjectPropertyKind::ObjectProperty(p) if p.kind != PropertyKind::Init => {
                    return None;
                }
                ObjectPropertyKind::ObjectProperty(p) => (key_name(&p.key), &p.value),
                ObjectPropertyKind::SpreadProperty(spread) => (None, &spread.argument),
            };
            Some((name, self.expression(name.unwrap_or_default(), value)))
        }))
    }

    pub fn class(&self, name: &str, class: &Class<'a>) -> Value<'a> {
        let (mut methods, mut has_behaviour) = (Vec::new(), false);
        let ends_in = |name: &str, endings: &[&str]| endings.iter().any(|end| name.ends_with(end));
        let decorated = |wanted: &[&str]| {
            class
                .decorators
                .iter()
                .any(|decorator| wanted.contains(&names(&decorator.expression).1))
        };
        let is_data = ends_in(name, &DATA_ENDINGS) || decorated(&DATA_DECORATORS);
        for element in &class.body.body {
            let is_method = match element {
                ClassElement::MethodDefinition(method) => method.kind.is_method(),
                ClassElement::PropertyDefinition(property) => {
                    property.value.as_ref().is_some_and(Expression::is_function)
                }
                _ => false,
            };
            let Some(key) = element.property_key().filter(|_| is_method) else { continue };
            let method = key_name(key);
            let is_hidden = element.accessibility().is_some_and(|a| a != TSAccessibility::Public);
            methods.extend(method.map(|method| (method, !is_hidden && !method.starts_with('_'))));
            let only_converts =
                matches!(method, Some("toString" | "toJSON" | "valueOf" | "equals"))
                    || element.r#static() && ends_in(name, &["Dto", "DTO"]);
            has_behaviour |= !only_converts;
        }
        methods.dedup();
        let base = class.heritage.as_ref().map(|heritage| names(&heritage.expression).1);
        let kind = match base {
            _ if decorated(&PASSIVE_DECORATORS) || ends_in(name, &["Error", "Exception"]) => {
                SymbolKind::Passive
            }
            Some(base) if ends_in(base, &PASSIVE_ENDINGS) => SymbolKind::Passive,
            _ if has_behaviour || decorated(&SERVICE_DECORATORS) => SymbolKind::Class,
            Some(base) if !is_data && !ends_in(base, &DATA_ENDINGS) => {
                match self.get(base).kind() {
                    SymbolKind::Function => SymbolKind::Unknown,
                    kind => kind,
                }
            }
            _ => SymbolKind::Passive,
        };
        Value::Own(kind, methods.into())
    }
}

/// The first and last name in a chain of members and calls: `z` and `strict` in
/// `z.object().strict()`.
pub fn names<'a>(mut expression: &Expression<'a>) -> (&'a str, &'a str) {
    let mut last = None;
    loop {
        expression = match expression.get_inner_expression() {
            Expression::Identifier(first) => {
                return (first.name.as_str(), last.unwrap_or(first.name.as_str()));
            }
            Expression::StaticMemberExpression(member) => {
                last.get_or_insert(member.property.name.as_str());
                &member.object
            }
            Expression::CallExpression(call) => &call.callee,
            Expression::TaggedTemplateExpression(tagged) => &tagged.tag,
            _ => return ("", last.unwrap_or_default()),
        };
    }
}

struct JsxFinder(bool);

impl<'a> Visit<'a> for JsxFinder {
    fn visit_jsx_element(&mut self, _: &JSXElement<'a>) {
        self.0 = true;
    }

    fn visit_jsx_fragment(&mut self, _: &JSXFragment<'a>) {
        self.0 = true;
    }
}
