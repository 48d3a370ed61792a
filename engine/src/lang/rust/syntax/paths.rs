//! `use` trees, and paths that are written in place.

use super::{Context, Depth, MAX_SEGMENTS, Mention, Path, QUOTING_MACROS, Reader, Use, name};
use crate::lang::reader::is_capitalised;
use crate::lang::reader::kind::{PATH, WORD};

/// This bounds memory: a leaf may be two bytes long and still holds a copy of its whole path.
const MAX_LEAVES: usize = 100_000;

/// The keywords that may stand before a path that starts with `::`.
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "use"
            | "impl"
            | "for"
            | "as"
            | "dyn"
            | "mut"
            | "const"
            | "in"
            | "return"
            | "let"
            | "if"
            | "match"
            | "while"
            | "where"
            | "break"
            | "pub"
    )
}

impl<'a> Reader<'_, 'a> {
    /// Returns the token after the path.
    pub(super) fn mention(&mut self, at: usize, context: Context) -> usize {
        let tokens = self.tokens;
        let last = tokens.chain(at, PATH).last().unwrap_or(at);
        let head = tokens.text(at);
        let is_path = match tokens.kind_before(at) {
            _ if context.is_template => head == "crate",
            b'$' | b'#' | b'.' => false,
            PATH => !matches!(tokens.kind_before(at - 1), b'>') || tokens.is_spaced(at - 1),
            _ => true,
        };
        if is_path && last > at && self.depth == Depth::Everything && !is_capitalised(head) {
            let is_test = self.is_test(at);
            self.syntax.mentions.push(Mention { at, scope: context.scope, is_test });
        }
        let is_quoting =
            tokens.kind(last + 1) == b'!' && QUOTING_MACROS.contains(&tokens.text(last));
        if is_quoting { tokens.after(last + 2) } else { last + 1 }
    }

    /// Returns the token after the tree.
    pub(super) fn use_statement(
        &mut self,
        statement: usize,
        tree: usize,
        is_public: bool,
        context: Context,
    ) -> usize {
        let (scope, is_test) = (context.scope, self.is_test(statement));
        let leaf = Use {
            path: Path::new(),
            name: "",
            statement,
            at: 0,
            tokens: 0..0,
            scope,
            is_public,
            is_test,
        };
        let is_extern = tree > statement + 1;
        let mut prefix = Path::new();
        if is_extern {
            prefix.push(if self.tokens.text(tree) == "self" { "crate" } else { "" });
        }
        let end = self.use_tree(tree, &mut prefix, &leaf);
        if !end.is_ok_and(|end| self.tokens.kind(end) == b';') {
            self.syntax.malformed_use.get_or_insert(statement);
        }
        end.unwrap_or_else(|end| end)
    }

    /// Returns the first token that was not read, as an error if the tree is malformed.
    fn use_tree(
        &mut self,
        mut at: usize,
        path: &mut Path<'a>,
        template: &Use<'a>,
    ) -> Result<usize, usize> {
        let (tokens, first) = (self.tokens, at);
        if tokens.kind(at) == PATH {
            path.push("");
            at += 1;
        }
        loop {
            match tokens.kind(at) {
                _ if path.len() >= MAX_SEGMENTS || self.syntax.uses.len() >= MAX_LEAVES => {
                    return Err(at);
                }
                b'{' => return self.use_list(at, path, template),
                b'*' => path.push("*"),
                // The statement was left unfinished, and this is the next one.
                WORD if matches!(tokens.text(at), "use" | "pub" | "fn" | "mod") => return Err(at),
                WORD if tokens.text(at) == "self" && !path.is_empty() => {}
                _ => path.push(name(tokens, at).ok_or(at)?),
            }
            if tokens.kind(at + 1) != PATH {
                break;
            }
            at += 2;
        }
        let alias = name(tokens, at + 2).filter(|_| tokens.text(at + 1) == "as");
        let name = alias.or(path.last().copied()).unwrap_or("");
        let end = at + if alias.is_some() { 3 } else { 1 };
        self.syntax.uses.push(Use {
            path: path.clone(),
            name,
            at,
            tokens: first..end,
            ..*template
        });
        Ok(end)
    }

    fn use_list(
        &mut self,
        brace: usize,
        path: &mut Path<'a>,
        template: &Use<'a>,
    ) -> Result<usize, usize> {
        let (tokens, length) = (self.tokens, path.len());
        let mut is_whole = true;
        for tree in tokens.split(tokens.inside(brace), b',') {
            match self.use_tree(tree.start, path, template) {
                Ok(end) if end == tree.end => {}
                // An unclosed list holds the rest of the file.
                Ok(end) | Err(end) if tokens.kind(tokens.after(brace) - 1) != b'}' => {
                    return Err(end);
                }
                _ => is_whole = false,
            }
            path.truncate(length);
        }
        if is_whole { Ok(tokens.after(brace)) } else { Err(tokens.after(brace)) }
    }
}
