//! Walks each group of tokens, and notes the items and scopes in it.

use super::paths::is_keyword;
use super::{Context, Depth, Item, Mention, QUOTING_MACROS, Reader, Scope, name};
use crate::lang::reader::TokenRange;
use crate::lang::reader::kind::{PATH, WORD};
use crate::lang::rust::attributes::{self, Attributes};
use crate::lang::rust::strings;

impl<'a> Reader<'_, 'a> {
    pub(super) fn is_test(&self, at: usize) -> bool {
        self.syntax.test_ranges.last().is_some_and(|range| range.contains(&at))
    }

    fn open_scope(&mut self, parent: usize, module: Option<&'a str>) -> usize {
        let scopes = &mut self.syntax.scopes;
        let nearest = if module.is_some() { scopes.len() } else { scopes[parent].module };
        scopes.push(Scope { parent: Some(parent), module: nearest, name: module.unwrap_or("") });
        scopes.len() - 1
    }

    pub(super) fn group(&mut self, range: TokenRange, context: Context) {
        let tokens = self.tokens;
        let mut attributes = Attributes::default();
        // The item whose header is being read.
        let mut header: Option<usize> = None;
        let mut at = range.start;
        while at < range.end {
            let mut next = tokens.after(at);
            match tokens.kind(at) {
                b'#' => next = self.attribute(at, &range, &mut attributes, context),
                b'!' if header.is_none() && !context.is_local && !context.is_template => {
                    let included = strings::included(tokens, at + 2);
                    self.syntax.macro_calls.push((context.scope, included));
                }
                b';' => (header, attributes) = (None, Attributes::default()),
                b'{' => {
                    // A `const` or a `static` ends at its semicolon, not at a brace.
                    let is_value = |item: &mut usize| {
                        matches!(self.syntax.items[*item].keyword, "const" | "static")
                    };
                    let item = header;
                    header.take_if(|item| !is_value(item));
                    attributes = Attributes::default();
                    self.braces(at, item, context);
                }
                b'(' | b'[' => {
                    let is_local = context.is_local || header.is_some();
                    self.descend(at, Context { is_local, ..context });
                }
                WORD if tokens.kind(at + 1) == PATH && !is_keyword(tokens.text(at)) => {
                    next = self.mention(at, context);
                }
                WORD => next = self.word(at, &mut header, &mut attributes, context),
                _ => {}
            }
            at = next;
        }
    }

    fn descend(&mut self, bracket: usize, context: Context) {
        if self.depth == Depth::Everything || !(context.is_local || context.is_template) {
            self.group(self.tokens.inside(bracket), context);
        }
    }

    /// Braces at module level that belong to no item are those of a macro such as `cfg_if!`. The
    /// items inside count as the module's own.
    fn braces(&mut self, at: usize, item: Option<usize>, mut context: Context) {
        let header = item.map(|item| &mut self.syntax.items[item]).map(|item| {
            item.body = Some(at);
            (item.keyword, item.name)
        });
        match (item, header) {
            (Some(item), Some(("mod", name))) => {
                context.scope = self.open_scope(context.scope, Some(name));
                self.syntax.items[item].inner = Some(context.scope);
            }
            (_, Some(("impl" | "trait", _))) => context.owner = item,
            (None, _) if !context.is_local => {}
            _ => {
                context.scope = self.open_scope(context.scope, None);
                (context.is_local, context.owner) = (true, None);
            }
        }
        self.descend(at, context);
    }

    fn attribute(
        &mut self,
        at: usize,
        range: &TokenRange,
        attributes: &mut Attributes<'a>,
        context: Context,
    ) -> usize {
        let tokens = self.tokens;
        let is_inner = tokens.kind(at + 1) == b'!';
        let bracket = at + 1 + usize::from(is_inner);
        if tokens.kind(bracket) != b'[' {
            return at + 1;
        }
        let next = tokens.after(bracket);
        if !self.is_test(at) && attributes::marks_test(tokens, bracket) {
            let end = if is_inner {
                range.end
            } else {
                attributes::end_of_subject(tokens, next..range.end)
            };
            self.syntax.test_ranges.push(at..end);
        }
        attributes.add(tokens, bracket);
        if self.depth == Depth::Everything && !context.is_template {
            let (scope, is_test) = (context.scope, self.is_test(at));
            let strings =
                tokens.inside(bracket).filter(|at| strings::path_at(tokens, *at).is_some());
            // Only the outermost attribute is searched, so that nesting costs nothing more.
            let strings = strings.take(if context.is_attribute { 0 } else { usize::MAX });
            self.syntax.mentions.extend(strings.map(|at| Mention { at, scope, is_test }));
        }
        self.descend(bracket, Context { is_local: true, is_attribute: true, ..context });
        next
    }

    /// Returns the next token to read.
    fn word(
        &mut self,
        at: usize,
        header: &mut Option<usize>,
        attributes: &mut Attributes<'a>,
        context: Context,
    ) -> usize {
        let tokens = self.tokens;
        let keyword = tokens.text(at);
        let mut item_name = name(tokens, at + 1);
        match (keyword, tokens.kind(at + 1)) {
            ("pub", b'(') => {
                attributes.is_public = tokens.text(at + 2) != "self";
                return tokens.after(at + 1);
            }
            ("pub", _) => {
                attributes.is_public = true;
                return at + 1;
            }
            ("use", WORD | PATH | b'{') if !context.is_template => {
                return self.use_statement(at, at + 1, attributes.is_public, context);
            }
            ("extern", WORD) if tokens.text(at + 1) == "crate" && !context.is_template => {
                return self.use_statement(at, at + 2, attributes.is_public, context);
            }
            ("macro_rules", b'!') if tokens.kind(at + 2) == WORD => {
                self.add_item(at, name(tokens, at + 2), attributes, context);
                self.descend(at + 3, Context { is_template: true, ..context });
                return tokens.after(at + 3);
            }
            (_, b'!') if QUOTING_MACROS.contains(&keyword) => return tokens.after(at + 2),
            _ if header.is_some() || context.is_template => return at + 1,
            ("mod", WORD) => {}
            _ if context.is_local => return at + 1,
            ("impl", _) => item_name = Some(""),
            ("fn" | "struct" | "enum" | "union" | "trait" | "type", WORD) => {}
            ("const" | "static", WORD) => {
                let name_at = at + 1 + usize::from(matches!(item_name, Some("mut" | "ref")));
                item_name = name(tokens, name_at).filter(|_| tokens.kind(name_at + 1) == b':');
            }
            _ => return at + 1,
        }
        *header = self.add_item(at, item_name, attributes, context);
        at + 1
    }

    fn add_item(
        &mut self,
        at: usize,
        name: Option<&'a str>,
        attributes: &mut Attributes<'a>,
        Context { scope, owner, .. }: Context,
    ) -> Option<usize> {
        let (name, keyword, is_test) = (name?, self.tokens.text(at), self.is_test(at));
        let (attributes, body, inner) = (std::mem::take(attributes), None, None);
        let item = Item { keyword, name, at, scope, owner, body, inner, attributes, is_test };
        self.syntax.items.push(item);
        Some(self.syntax.items.len() - 1)
    }
}
