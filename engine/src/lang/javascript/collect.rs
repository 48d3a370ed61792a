//! The imports in a syntax tree.

use std::ops::Range;

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::ScopeFlags;
use rustc_hash::FxHashSet;

use super::loaders::{self, Loader};
use super::{CONTEXT, GLOB, REQUIRE};
use crate::lang::Import;

/// An import whose span is not known yet. All offsets are into the script.
pub struct Located {
    pub bytes: Range<usize>,
    pub import: Import,
    pub alias: Option<Alias>,
}

/// The name that an import gives to a whole module, which no other file can reach through it.
#[derive(Clone)]
pub struct Alias {
    pub name: Range<usize>,
    /// The block or function body that declares it, or else everything.
    pub scope: Range<usize>,
}

/// How much of a computed specifier is kept for display.
const SHOWN_CHARS: usize = 80;

const ANY: [&str; 1] = [Import::ANY_NAME];

/// Adds the imports of `program`, which was parsed from `file` starting at `offset`.
pub fn imports(program: &Program, file: &str, offset: usize, found: &mut Vec<Located>) {
    let (text, scope) = (&file[offset..], 0..file.len());
    let (known, (exported, requires, shadowed, handed_on)) = (found.len(), Default::default());
    let mut collector =
        Collector { text, offset, found, scope, exported, requires, shadowed, handed_on };
    collector.visit_program(program);
    let mut shadowed = collector.shadowed;
    shadowed.sort_by_key(|scope| (scope.start, usize::MAX - scope.end));
    shadowed.dedup_by(|inner, outer| inner.end <= outer.end);
    let is_local_call = |Located { bytes, .. }: &mut Located| {
        let scope = shadowed.get(shadowed.partition_point(|scope| scope.end <= bytes.start));
        scope.is_some_and(|it| it.start <= bytes.start)
            && file[bytes.start..].starts_with("require")
    };
    found.extract_if(known.., is_local_call).for_each(drop);
}

/// A call of `require` or `import`.
pub struct Load<'r, 'a> {
    span: Span,
    argument: &'r Expression<'a>,
    pub form: u8,
}

impl<'r, 'a> Load<'r, 'a> {
    /// The load whose module is the value of `expression`.
    pub fn giving(expression: &'r Expression<'a>) -> Option<Self> {
        match expression.get_inner_expression() {
            Expression::CallExpression(call) => Load::require(call),
            Expression::AwaitExpression(awaited) => match &awaited.argument {
                Expression::ImportExpression(import) => Some(Load::import(import)),
                _ => None,
            },
            _ => None,
        }
    }

    fn require(call: &'r CallExpression<'a>) -> Option<Self> {
        match (&call.callee, call.arguments.as_slice()) {
            (Expression::Identifier(callee), [argument]) if callee.name == "require" => {
                Some(Load { span: call.span, argument: argument.as_expression()?, form: REQUIRE })
            }
            _ => None,
        }
    }

    fn import(import: &'r ImportExpression<'a>) -> Self {
        Load { span: import.span, argument: &import.source, form: 0 }
    }

    pub fn specifier(&self) -> Option<&'a str> {
        loaders::literal(self.argument)
    }
}

/// The name in the imported module, and whether only its type is taken.
pub fn imported<'a>(specifier: &ImportDeclarationSpecifier<'a>) -> (&'a str, bool) {
    match specifier {
        ImportDeclarationSpecifier::ImportSpecifier(named) => {
            (named.imported.name().as_str(), named.import_kind.is_type())
        }
        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => ("default", false),
        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => (Import::ANY_NAME, false),
    }
}

pub fn key_name<'a>(key: &PropertyKey<'a>) -> Option<&'a str> {
    match key {
        PropertyKey::StaticIdentifier(key) => Some(key.name.as_str()),
        PropertyKey::StringLiteral(key) => Some(key.value.as_str()),
        _ => None,
    }
}

/// The names that a pattern takes from an object. A computed key or a rest element gives `*`.
pub fn pattern_keys<'a>(pattern: &ObjectPattern<'a>) -> impl Iterator<Item = &'a str> {
    let keys = pattern.properties.iter().map(|p| key_name(&p.key).unwrap_or(Import::ANY_NAME));
    keys.chain(pattern.rest.as_ref().map(|_| Import::ANY_NAME))
}

struct Collector<'c> {
    text: &'c str,
    offset: usize,
    found: &'c mut Vec<Located>,
    /// The innermost block or function body.
    scope: Range<usize>,
    /// The declaration that is being exported, unless a scope has opened within it.
    exported: Span,
    /// The names that hold a result of `createRequire`.
    requires: FxHashSet<String>,
    /// Where `require` is a function of the file's own.
    shadowed: Vec<Range<usize>>,
    /// The starts of the functions that are handed the real one.
    handed_on: FxHashSet<u32>,
}

impl Collector<'_> {
    fn bytes(&self, span: Span) -> Range<usize> {
        self.offset + span.start as usize..self.offset + span.end as usize
    }

    fn in_scope(&mut self, span: Span, walk: impl FnOnce(&mut Self)) {
        let inner = self.bytes(span);
        let outer = std::mem::replace(&mut self.scope, inner);
        let exported = std::mem::take(&mut self.exported);
        walk(self);
        (self.scope, self.exported) = (outer, exported);
    }

    /// Notes that `local` names the module of the latest import.
    fn add_alias(&mut self, local: &BindingIdentifier) {
        let alias = Alias { name: self.bytes(local.span), scope: self.scope.clone() };
        // The search for uses knows only ASCII names that are written without escapes.
        let is_plain = local.name.is_ascii() && alias.name.len() == local.name.len();
        if is_plain
            && !self.exported.contains_inclusive(local.span)
            && let Some(located) = self.found.last_mut()
        {
            located.alias = Some(alias);
        }
    }

    fn add<'n>(
        &mut self,
        at: Span,
        specifier: &str,
        names: impl IntoIterator<Item = &'n str>,
    ) -> &mut Import {
        let (bytes, import) = (self.bytes(at), Import::new(specifier, names));
        &mut self.found.push_mut(Located { bytes, import, alias: None }).import
    }

    fn add_listed<'n>(
        &mut self,
        at: Span,
        source: &StringLiteral,
        kind: ImportOrExportKind,
        names: impl Iterator<Item = (&'n str, bool)> + Clone,
    ) {
        let all_are_types = names.clone().map(|(_, is_type)| is_type).reduce(|a, b| a && b);
        self.add(at, &source.value, names.map(|(name, _)| name)).is_type_only =
            kind.is_type() || all_are_types == Some(true);
    }

    fn add_load<'n>(&mut self, load: &Load, names: impl IntoIterator<Item = &'n str>) {
        if let Some(specifier) = load.specifier() {
            self.add(load.span, specifier, names).form = load.form;
        } else {
            self.add_computed(load, names);
        }
    }

    fn add_computed<'n>(&mut self, load: &Load, names: impl IntoIterator<Item = &'n str>) {
        let written = load.argument.span().source_text(self.text).chars().take(SHOWN_CHARS);
        let shown: String = written.take_while(|c| !matches!(c, '\r' | '\n')).collect();
        self.add(load.span, &shown, names).is_computed = true;
        self.visit_expression(load.argument);
    }

    fn add_pattern(&mut self, call: &CallExpression, load: &Load, loader: Loader) {
        if let (Loader::Glob, Some(globs)) = (&loader, loaders::globs(load.argument)) {
            // Each glob gets a copy of those that are left out.
            let left_out = globs.iter().filter_map(|glob| glob.strip_prefix('!')).take(64);
            let left_out = Vec::from_iter(left_out);
            for glob in globs.iter().filter(|glob| !glob.starts_with('!')) {
                self.add(load.span, glob, left_out.iter().copied()).form = GLOB;
            }
        } else if let Some(folder) = load.specifier()
            && let Some(options) = loaders::context_options(call, self.text)
        {
            self.add(load.span, folder, options.iter().map(String::as_str)).form = CONTEXT;
        } else {
            self.add_computed(load, ANY);
        }
    }

    /// A UMD module's factory takes `require` and then `exports`.
    fn note_parameters(&mut self, function: Span, parameters: &FormalParameters) {
        let names = parameters.items.iter().map(|it| it.pattern.get_binding_identifier());
        let mut from_require = names.flatten().skip_while(|it| it.name != "require");
        if from_require.next().is_some()
            && from_require.next().is_none_or(|next| next.name != "exports")
            && !self.handed_on.contains(&function.start)
        {
            self.shadowed.push(self.bytes(function));
        }
    }

    fn loader(&self, callee: &Expression) -> Option<Loader> {
        let name = callee.get_identifier_reference().map(|it| it.name.as_str());
        if name.is_some_and(|name| self.requires.contains(name)) {
            return Some(Loader::Module);
        }
        loaders::of(callee)
    }
}

impl<'a> Visit<'a> for Collector<'_> {
    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        let specifiers = it.specifiers.as_ref().map_or(&[][..], |list| list.as_slice());
        self.add_listed(it.span, &it.source, it.import_kind, specifiers.iter().map(imported));
        if let Some(ImportDeclarationSpecifier::ImportNamespaceSpecifier(all)) = specifiers.last() {
            self.add_alias(&all.local);
        }
    }

    fn visit_export_declaration(&mut self, it: &ExportDeclaration<'a>) {
        self.exported = it.span;
        walk::walk_export_declaration(self, it);
    }

    fn visit_block_statement(&mut self, it: &BlockStatement<'a>) {
        self.in_scope(it.span, |collector| walk::walk_block_statement(collector, it));
    }

    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        let is_defined = it.is_declaration() && it.body.is_some();
        if is_defined && it.id.as_ref().is_some_and(|id| id.name == "require") {
            self.shadowed.push(self.scope.clone());
        }
        self.note_parameters(it.span, &it.params);
        walk::walk_function(self, it, flags);
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.note_parameters(it.span, &it.params);
        walk::walk_arrow_function_expression(self, it);
    }

    fn visit_function_body(&mut self, it: &FunctionBody<'a>) {
        self.in_scope(it.span, |collector| walk::walk_function_body(collector, it));
    }

    fn visit_ts_module_block(&mut self, it: &TSModuleBlock<'a>) {
        self.in_scope(it.span, |collector| walk::walk_ts_module_block(collector, it));
    }

    fn visit_export_from_declaration(&mut self, it: &ExportFromDeclaration<'a>) {
        let names =
            it.specifiers.iter().map(|s| (s.local.name().as_str(), s.export_kind.is_type()));
        self.add_listed(it.span, &it.source, it.export_kind, names);
    }

    fn visit_export_all_declaration(&mut self, it: &ExportAllDeclaration<'a>) {
        self.add(it.span, &it.source.value, ANY).is_type_only = it.export_kind.is_type();
    }

    fn visit_ts_import_equals_declaration(&mut self, it: &TSImportEqualsDeclaration<'a>) {
        if let TSModuleReference::ExternalModuleReference(module) = &it.module_reference {
            let import = self.add(it.span, &module.expression.value, ANY);
            (import.form, import.is_type_only) = (REQUIRE, it.import_kind.is_type());
            self.add_alias(&it.id);
        }
    }

    fn visit_ts_import_type(&mut self, it: &TSImportType<'a>) {
        let mut qualifier = it.qualifier.as_ref();
        let name = loop {
            match qualifier {
                Some(TSImportTypeQualifier::QualifiedName(name)) => qualifier = Some(&name.left),
                Some(TSImportTypeQualifier::Identifier(first)) => break first.name.as_str(),
                None => break Import::ANY_NAME,
            }
        };
        self.add(it.span, &it.source.value, [name]).is_type_only = true;
        walk::walk_ts_import_type(self, it);
    }

    fn visit_import_expression(&mut self, it: &ImportExpression<'a>) {
        self.add_load(&Load::import(it), ANY);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        if let Some(load) = Load::require(it) {
            return self.add_load(&load, ANY);
        }
        for module in loaders::amd_modules(it) {
            self.add(module.span, &module.value, ANY).form = REQUIRE;
        }
        let arguments = it.arguments.iter().filter_map(Argument::as_expression);
        if loaders::is_amd(it) || arguments.clone().any(|it| it.is_specific_id("require")) {
            self.handed_on.extend(arguments.chain([&it.callee]).map(|it| it.span().start));
        }
        let argument = it.arguments.first().and_then(Argument::as_expression);
        let load = argument.map(|argument| Load { span: it.span, argument, form: REQUIRE });
        match self.loader(&it.callee).zip(load) {
            // A path that is computed and only looked up need not be a module's.
            Some((_, load))
                if load.specifier().is_none() && it.callee_name() == Some("resolve") =>
            {
                walk::walk_call_expression(self, it);
            }
            Some((Loader::Module, load)) => self.add_load(&load, ANY),
            Some((loader, load)) => self.add_pattern(it, &load, loader),
            None => walk::walk_call_expression(self, it),
        }
    }

    fn visit_new_expression(&mut self, it: &NewExpression<'a>) {
        if let Some(script) = loaders::worker_script(it) {
            self.add(it.span, script, ANY);
            it.arguments[1..].iter().for_each(|options| self.visit_argument(options));
        } else if let Some(script) = loaders::script_url(it) {
            self.add(it.span, script, ANY);
        } else {
            walk::walk_new_expression(self, it);
        }
    }

    fn visit_expression_statement(&mut self, it: &ExpressionStatement<'a>) {
        match Load::giving(&it.expression) {
            Some(load) => self.add_load(&load, []),
            None => walk::walk_expression_statement(self, it),
        }
    }

    fn visit_static_member_expression(&mut self, it: &StaticMemberExpression<'a>) {
        match Load::giving(&it.object) {
            Some(load) => self.add_load(&load, [it.property.name.as_str()]),
            None => walk::walk_static_member_expression(self, it),
        }
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        if let BindingPattern::BindingIdentifier(local) = &it.id
            && it.init.as_ref().is_some_and(loaders::makes_require)
        {
            self.requires.insert(local.name.to_string());
        }
        if it.init.as_ref().is_some_and(Expression::is_function)
            && it.id.get_binding_identifier().is_some_and(|id| id.name == "require")
        {
            self.shadowed.push(self.scope.clone());
        }
        match (&it.id, it.init.as_ref().and_then(Load::giving)) {
            (BindingPattern::ObjectPattern(pattern), Some(load)) => {
                self.add_load(&load, pattern_keys(pattern));
                self.visit_object_pattern(pattern);
            }
            (BindingPattern::BindingIdentifier(local), Some(load))
                if load.specifier().is_some() =>
            {
                self.add_load(&load, ANY);
                self.add_alias(local);
            }
            _ => return walk::walk_variable_declarator(self, it),
        }
        if let Some(annotation) = &it.type_annotation {
            self.visit_ts_type_annotation(annotation);
        }
    }
}
