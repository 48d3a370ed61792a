//! What a file defines and exports, as an ES module or through CommonJS.

use std::collections::BTreeSet;
use std::rc::Rc;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use rustc_hash::FxHashMap;

use super::classify::{Locals, Value, names};
use super::collect::{imported, key_name};
use super::{REQUIRE, Source, script};
use crate::lang::{Glob, Import, Outline, Reexport, Symbol, SymbolKind};
use crate::path;
use crate::text::{Lines, Span};

pub fn read(&Source { path, text, ref scripts }: &Source) -> Outline {
    let arena = Allocator::new();
    let mut programs = Vec::new();
    for script in scripts {
        let parse = |range: std::ops::Range<usize>| {
            let offset = script.offset + range.start;
            Some((offset, script.parse(&arena, range, script.dialect).program?))
        };
        match parse(script.whole()) {
            Some(program) => programs.push(program),
            None => programs.extend(script.pieces().filter_map(parse)),
        }
    }
    let statements = || {
        programs.iter().flat_map(|(offset, program)| program.body.iter().map(move |s| (offset, s)))
    };
    let mut module = Module::default();
    module.locals.is_jsx_file = matches!(path::extension(path), "jsx" | "tsx");
    let is_hoisted = |statement: &Statement| match statement {
        Statement::ExportDeclaration(export) => {
            matches!(export.declaration, Declaration::FunctionDeclaration(_))
        }
        other => {
            matches!(other, Statement::FunctionDeclaration(_) | Statement::ImportDeclaration(_))
        }
    };
    for hoisted in [true, false] {
        statements().filter(|(_, s)| is_hoisted(s) == hoisted).for_each(|(_, s)| module.declare(s));
    }
    let mut lines = Lines::new(text);
    for (offset, statement) in statements() {
        let bytes = oxc_span::GetSpan::span(statement);
        module.span = lines.span(offset + bytes.start as usize..offset + bytes.end as usize);
        module.export(statement);
    }
    module.finish(script::is_component(path).then(|| path::stem(path)))
}

#[derive(Default)]
struct Module<'a> {
    locals: Locals<'a>,
    /// The names of `locals`, in the order of their declarations.
    declared: Vec<&'a str>,
    /// The index of each top-level name among the outline's symbols.
    listed: FxHashMap<&'a str, usize>,
    /// The lists of methods that are in the outline, by address: an alias does not repeat them.
    listed_methods: FxHashMap<usize, Rc<[(&'a str, bool)]>>,
    /// The same for the lists whose methods are exports of the module itself.
    exported_methods: FxHashMap<usize, Rc<[(&'a str, bool)]>>,
    /// The span of the statement that is being read.
    span: Span,
    /// The own names of default exports, which are listed although no importer can spell them.
    default_names: BTreeSet<&'a str>,
    outline: Outline,
}

impl<'a> Module<'a> {
    fn bind(&mut self, name: &'a str, value: Value<'a>) {
        if self.locals.values.insert(name, value).is_none() {
            self.declared.push(name);
        }
    }

    fn declare(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::ImportDeclaration(import) => {
                for binding in import.specifiers.iter().flatten() {
                    let (specifier, (name, is_type)) =
                        (import.source.value.as_str(), imported(binding));
                    let is_type = is_type || import.import_kind.is_type();
                    let value = Value::Imported { specifier, name, form: 0, is_type };
                    self.bind(binding.local().name.as_str(), value);
                }
            }
            Statement::ExportDeclaration(export) => self.declaration(&export.declaration),
            other => other.as_declaration().into_iter().for_each(|d| self.declaration(d)),
        }
    }

    fn declaration(&mut self, declaration: &Declaration<'a>) {
        if let Declaration::VariableDeclaration(variables) = declaration {
            return variables.declarations.iter().for_each(|variable| self.variable(variable));
        }
        let Some(name) = declaration.id().map(|id| id.name.as_str()) else { return };
        let value = match declaration {
            Declaration::FunctionDeclaration(function) => self.locals.function(name, function),
            Declaration::ClassDeclaration(class) => self.locals.class(name, class),
            Declaration::TSImportEqualsDeclaration(import) => match &import.module_reference {
                TSModuleReference::ExternalModuleReference(module) => Value::Imported {
                    specifier: module.expression.value.as_str(),
                    name: Import::ANY_NAME,
                    form: REQUIRE,
                    is_type: import.import_kind.is_type(),
                },
                _ => SymbolKind::Unknown.into(),
            },
            // A type or a namespace may share its name with a value, which then decides.
            _ if self.locals.values.get(name).is_some_and(|known| !known.is_type()) => return,
            Declaration::TSInterfaceDeclaration(_) | Declaration::TSTypeAliasDeclaration(_) => {
                SymbolKind::Type.into()
            }
            Declaration::TSNamespaceDeclaration(namespace) => namespace_value(namespace),
            _ => SymbolKind::Passive.into(),
        };
        self.bind(name, value);
    }

    fn variable(&mut self, variable: &VariableDeclarator<'a>) {
        let name = variable.id.get_identifier_name().map_or("", |name| name.as_str());
        let value = variable.init.as_ref().map(|init| self.locals.expression(name, init));
        let value = value.unwrap_or(SymbolKind::Unknown.into());
        if !name.is_empty() {
            return self.bind(name, value);
        }
        for binding in variable.id.get_binding_identifiers() {
            self.bind(binding.name.as_str(), SymbolKind::Unknown.into());
        }
        let BindingPattern::ObjectPattern(pattern) = &variable.id else { return };
        for property in &pattern.properties {
            if let (Some(key), Some(local)) =
                (key_name(&property.key), property.value.get_identifier_name())
            {
                self.bind(local.as_str(), value.member(key));
            }
        }
    }

    fn export(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::ExportDeclaration(export) => {
                let ids = match &export.declaration {
                    Declaration::VariableDeclaration(variables) => variables
                        .declarations
                        .iter()
                        .flat_map(|v| v.id.get_binding_identifiers())
                        .collect(),
                    other => Vec::from_iter(other.id()),
                };
                ids.iter().for_each(|id| {
                    self.add_export(id.name.as_str(), self.locals.declared(&id.name))
                });
            }
            Statement::ExportNamedDeclaration(export) => {
                for specifier in &export.specifiers {
                    let local = specifier.local.name().as_str();
                    let mut value = self.locals.declared(local);
                    if export.export_kind.is_type() || specifier.export_kind.is_type() {
                        value = value.into_type();
                    }
                    match specifier.exported.name().as_str() {
                        "default" => self.add_default_export(Some(local), value),
                        name => self.add_export(name, value),
                    }
                }
            }
            Statement::ExportFromDeclaration(export) => {
                for named in &export.specifiers {
                    let (specifier, name) =
                        (export.source.value.as_str(), named.local.name().as_str());
                    let is_type = export.export_kind.is_type() || named.export_kind.is_type();
                    let value = Value::Imported { specifier, name, form: 0, is_type };
                    self.add_export(named.exported.name().as_str(), value);
                }
            }
            Statement::ExportAllDeclaration(export) => {
                let (specifier, name) = (export.source.value.as_str(), Import::ANY_NAME);
                let is_type = export.export_kind.is_type();
                let exported = export.exported.as_ref().map_or(name, |alias| alias.name().as_str());
                self.add_export(exported, Value::Imported { specifier, name, form: 0, is_type });
            }
            Statement::ExportDefaultDeclaration(export) => self.export_default(&export.declaration),
            Statement::TSExportAssignment(export) => self.export_module(&export.expression),
            Statement::ExpressionStatement(statement) => self.assignment(&statement.expression),
            _ => {}
        }
    }

    fn export_default(&mut self, declaration: &ExportDefaultDeclarationKind<'a>) {
        let name_of = |id: &Option<BindingIdentifier<'a>>| id.as_ref().map(|id| id.name.as_str());
        match declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                let name = name_of(&function.id);
                self.add_default_export(
                    name,
                    self.locals.function(name.unwrap_or("default"), function),
                );
            }
            ExportDefaultDeclarationKind::ClassDeclaration(class) => {
                let name = name_of(&class.id);
                self.add_default_export(name, self.locals.class(name.unwrap_or("default"), class));
            }
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(interface) => {
                self.add_default_export(Some(interface.id.name.as_str()), SymbolKind::Type.into());
            }
            other => self.default_expression(other.to_expression()),
        }
    }

    fn default_expression(&mut self, expression: &Expression<'a>) {
        let name = match expression.get_inner_expression() {
            Expression::Identifier(local) if self.locals.declared(&local.name).is_type() => {
                let name = local.name.as_str();
                return self.add_default_export(Some(name), self.locals.declared(name));
            }
            Expression::Identifier(local) => Some(local.name.as_str()),
            Expression::FunctionExpression(function) => {
                function.id.as_ref().map(|id| id.name.as_str())
            }
            Expression::ClassExpression(class) => class.id.as_ref().map(|id| id.name.as_str()),
            _ => None,
        };
        self.add_default_export(
            name,
            self.locals.expression(name.unwrap_or("default"), expression),
        );
    }

    /// `module.exports = …` and `exports.name = …`, also as a chain.
    fn assignment(&mut self, mut expression: &Expression<'a>) {
        let mut targets = Vec::new();
        while let Expression::AssignmentExpression(assignment) = expression {
            if let AssignmentTarget::StaticMemberExpression(target) = &assignment.left {
                targets.push((names(&target.object), target.property.name.as_str()));
            }
            expression = &assignment.right;
        }
        // Compilers declare every export as `void 0` before they assign it.
        if expression.is_void_0() {
            return;
        }
        let (mut shared, mut is_exported) = (None, false);
        for target in targets {
            match target {
                (("module", "module"), "exports") => is_exported = true,
                (("exports" | "module", "exports"), name) => {
                    let value =
                        shared.get_or_insert_with(|| self.locals.expression(name, expression));
                    self.add_export(name, value.clone());
                }
                _ => {}
            }
        }
        if is_exported {
            self.export_module(expression);
        }
    }

    fn export_module(&mut self, expression: &Expression<'a>) {
        if let Expression::ObjectExpression(object) = expression.get_inner_expression() {
            for property in &object.properties {
                match property {
                    ObjectPropertyKind::ObjectProperty(property) => {
                        let Some(name) = key_name(&property.key) else { continue };
                        self.add_export(name, self.locals.expression(name, &property.value));
                    }
                    ObjectPropertyKind::SpreadProperty(spread) => {
                        self.export_members(&spread.argument)
                    }
                }
            }
        } else {
            self.default_expression(expression);
            self.export_members(expression);
        }
    }

    /// With `module.exports = service`, an importer takes `service.wipe` as `wipe`.
    fn export_members(&mut self, expression: &Expression<'a>) {
        match self.locals.expression("", expression) {
            all @ Value::Imported { name: Import::ANY_NAME, .. } => {
                self.add_export(Import::ANY_NAME, all)
            }
            Value::Own(SymbolKind::Class, methods) => {
                let address = Rc::as_ptr(&methods).addr();
                if self.exported_methods.insert(address, methods.clone()).is_none() {
                    for (name, _) in methods.iter().filter(|(_, is_public)| *is_public) {
                        self.add_export(name, SymbolKind::Function.into());
                    }
                }
            }
            _ => {}
        }
    }

    fn add_default_export(&mut self, own_name: Option<&'a str>, value: Value<'a>) {
        if let (Some(name), Value::Own(..)) = (own_name, &value) {
            let is_exported_by_name = self.listed.contains_key(name);
            self.add_symbol(name, value.clone(), true);
            if !is_exported_by_name {
                self.default_names.insert(name);
            }
        }
        self.add_export("default", value);
    }

    fn add_export(&mut self, exported: &'a str, value: Value<'a>) {
        self.default_names.remove(exported);
        match value {
            Value::Imported { specifier, name, form, is_type } => {
                let mut import = Import::new(specifier, [name]).at(self.span);
                (import.form, import.is_type_only) = (form, is_type);
                self.outline.reexports.push(Reexport { name: exported.into(), import });
            }
            own => self.add_symbol(exported, own, true),
        }
    }

    fn add_symbol(&mut self, name: &'a str, value: Value<'a>, is_public: bool) {
        let Value::Own(kind, methods) = value else { return };
        let symbols = &mut self.outline.symbols;
        let index = *self.listed.entry(name).or_insert(symbols.len());
        match symbols.get_mut(index) {
            None => symbols.push(Symbol { name: name.into(), kind, parent: None, is_public }),
            // A value that is exported under the name of a type decides the kind.
            Some(known) if known.kind == SymbolKind::Type && is_public => known.kind = kind,
            Some(_) => return,
        }
        if self.listed_methods.insert(Rc::as_ptr(&methods).addr(), methods.clone()).is_none() {
            self.outline.symbols.extend(methods.iter().map(|(method, is_open)| Symbol {
                name: (*method).into(),
                kind: SymbolKind::Method,
                parent: Some(name.into()),
                is_public: is_public && *is_open,
            }));
        }
    }

    /// A Vue or Svelte file is a component, whatever its script exports by default.
    fn finish(mut self, component: Option<&'a str>) -> Outline {
        for reexport in self.outline.reexports.iter().filter(|it| !it.import.is_type_only) {
            // The re-export may be a value, so a type of the same name is not all there is to it.
            if let Some(&index) = self.listed.get(&*reexport.name)
                && self.outline.symbols[index].kind == SymbolKind::Type
            {
                self.outline.symbols[index].kind = SymbolKind::Passive;
            }
        }
        if let Some(name) = component {
            let is_default =
                |symbol: &Symbol| symbol.parent.as_deref().unwrap_or(&symbol.name) == "default";
            self.outline.symbols.retain(|symbol| !is_default(symbol));
            self.listed.remove("default");
            for (index, symbol) in self.outline.symbols.iter().enumerate() {
                if let Some(listed) = self.listed.get_mut(&*symbol.name)
                    && symbol.parent.is_none()
                {
                    *listed = index;
                }
            }
            self.add_default_export(Some(name), SymbolKind::Passive.into());
        }
        for name in std::mem::take(&mut self.declared) {
            self.add_symbol(name, self.locals.declared(name), false);
        }
        let hidden = self.default_names.into_iter().chain(["default"]);
        Outline { glob: Glob::Except(hidden.map(Box::from).collect()), ..self.outline }
    }
}

fn namespace_value<'a>(namespace: &TSNamespaceDeclaration<'a>) -> Value<'a> {
    let TSNamespaceDeclarationBody::TSModuleBlock(block) = &namespace.body else {
        return SymbolKind::Unknown.into();
    };
    let mut inner = Module::default();
    block.body.iter().for_each(|statement| inner.declare(statement));
    block.body.iter().for_each(|statement| inner.export(statement));
    let declares =
        |it: &Statement| it.is_declaration() || matches!(it, Statement::ExportDeclaration(_));
    if block.body.iter().all(declares) && inner.locals.values.values().all(Value::is_type) {
        return SymbolKind::Type.into();
    }
    let exported = inner.declared.iter().filter(|name| inner.listed.contains_key(*name));
    Value::group(exported.map(|name| (Some(*name), inner.locals.get(name))))
}
