//! Which matches of owned strings in one file are uses of another concept's data.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;

use super::labels::Quoted;
use super::namesakes::Context;
use super::pattern::{QUOTES, Spelling};
use super::strings::{Hit, Strings};
use super::{DataUse, comments, queries, schema, sql};
use crate::lang::{self, Import, Imports};
use crate::path;
use crate::rules::Excuse;
use crate::spec::Spec;
use crate::text::{self, Lines, is_word};

/// In one file, the statements of only so many uses are read. Further ones have no excuse for theirs.
const MAX_QUERIES_READ: usize = 500;

pub struct Search<'a> {
    /// The file's owner.
    pub user: Option<&'a Spec>,
    pub path: &'a str,
    pub text: &'a str,
    pub imports: &'a Imports,
}

impl Search<'_> {
    pub fn uses_of(&self, strings: &Strings) -> Vec<DataUse> {
        let Search { user, path, text, imports } = *self;
        let mut hits = strings.find(text);
        hits.retain(|hit| hit.spelling != Spelling::EquivalentInSql || self.is_table_in_sql(hit));
        let mut hits = self.longest_foreign(hits);
        if user.is_none() {
            let imported = if hits.is_empty() { HashSet::new() } else { imported_names(imports) };
            hits.retain(|hit| {
                (self.is_certain_use(hit) || self.is_imported_name(hit, &imported))
                    && !self.is_owners_repository(hit)
            });
        }
        hits.retain(|hit| !self.names_go_package(hit) && !self.is_text(hit));
        if hits.is_empty() || schema::is_setup(path, user.map(Spec::folder), text) {
            return Vec::new();
        }
        if schema::is_schema(path) {
            // A concept's schema refers to other tables by name, but it does not query them.
            hits.retain(|hit| {
                user.is_some() && !self.is_sql_file() && hit.owned.pattern.string.contains('.')
            });
        }
        self.drop_comments(&mut hits);
        self.drop_namesakes(&mut hits);

        let mut lines = Lines::new(text);
        let (mut uses, mut dependent): (Vec<DataUse>, Vec<bool>) = Default::default();
        for (count, hit) in hits.into_iter().enumerate() {
            let excuse = self.excuse(&hit, count < MAX_QUERIES_READ);
            let is_qualifier = self.context(&hit).qualifies_column();
            let Hit { owned, bytes, .. } = hit;
            let (string, span) = (owned.pattern.string.as_str(), lines.span(bytes.clone()));
            if is_in_specifier(text, bytes.clone(), span.line, imports) {
                continue;
            }
            let mut on_line =
                (0..uses.len()).rev().take_while(|at| uses[*at].span.line == span.line);
            if let Some(earlier) = on_line.find(|at| *uses[*at].string == *string) {
                uses[earlier].excuse = uses[earlier].excuse.and(excuse);
                dependent[earlier] &= is_qualifier;
                continue;
            }
            let fingerprint = text::digest(around(text, bytes, |c| c != '\n').trim());
            let owner = owned.owner_nearest_to(path).into();
            let used =
                uses.push_mut(DataUse { span, string: string.into(), owner, fingerprint, excuse });
            dependent.push(is_qualifier || self.is_in_import(used));
        }
        excuse_dependent(&mut uses, &dependent);
        uses
    }

    fn excuse(&self, hit: &Hit, reads_query: bool) -> Option<Excuse> {
        // A folder around both the file and the data, such as `admin-app`, says nothing of the file.
        let shared = path::shared_depth(self.path, hit.owned.owner_nearest_to(self.path));
        let file = self.path.splitn(shared + 1, '/').last().unwrap_or_default();
        if self.context(hit).names_type() {
            Some(Excuse::TypesOnly)
        } else if self
            .quoted(hit)
            .is_some_and(|it| it.is_label() && hit.owned.pattern.is_plain_word())
        {
            Some(Excuse::Label)
        } else if self.may_be_namesake(hit) {
            Some(Excuse::Namesake)
        } else if self.user.is_none() && !self.is_certain_use(hit) {
            Some(Excuse::Imported)
        } else {
            reads_query.then(|| queries::excuse(file, self.text, hit.bytes.clone()))?
        }
    }

    fn is_in_import(&self, used: &DataUse) -> bool {
        imports_up_to(self.imports, used.span.line).any(|import| {
            let span = import.span.unpacked();
            span.joined(used.span) == span && import.names().any(|name| *name == *used.string)
        })
    }

    /// Whether it is a compound name that the file imports, and does more with than to list it. A name
    /// in lower case is too often a module's.
    fn is_imported_name(&self, hit: &Hit, imported: &HashSet<&str>) -> bool {
        let (pattern, context) = (&hit.owned.pattern, self.context(hit));
        pattern.is_compound()
            && pattern.string.contains(char::is_uppercase)
            && !context.is_only_listed()
            && !context.is_in_import_statement()
            && imported.contains(&*pattern.string)
    }

    /// `prisma.order` within `prisma.order.item` is the longer string's to judge.
    fn longest_foreign<'s>(&self, mut hits: Vec<Hit<'s>>) -> Vec<Hit<'s>> {
        let is_foreign = |hit: &Hit| self.user.is_none_or(|user| !hit.owned.is_own_to(user));
        hits.sort_by_cached_key(|hit| {
            (hit.bytes.start, Reverse(hit.bytes.end), is_foreign(hit), hit.spelling)
        });
        hits.dedup_by(|inner, outer| inner.bytes.end <= outer.bytes.end);
        hits.retain(is_foreign);
        hits
    }

    fn may_be_namesake(&self, hit: &Hit) -> bool {
        hit.owned.pattern.string.chars().all(is_word)
            && self.context(hit).is_field_or_keyword()
            && !self.is_sql_file()
            && !sql::is_in_statement(self.text, hit.bytes.end)
    }

    /// Whether the hit is a word in a string that people read, or in a route.
    fn is_text(&self, hit: &Hit) -> bool {
        let is_text = |it: Quoted| {
            it.is_other_name() || hit.owned.pattern.is_plain_word() && it.is_part_of_text()
        };
        self.quoted(hit).is_some_and(is_text) && !sql::is_in_statement(self.text, hit.bytes.end)
    }

    fn quoted(&self, hit: &Hit) -> Option<Quoted<'_>> {
        let is_name = hit.owned.pattern.is_one_word() && !self.is_sql_file();
        is_name.then(|| Quoted::of(self.text, self.without_quotes(hit)))?
    }

    /// A package is often named after its table, and Go code writes that name before each member.
    fn names_go_package(&self, hit: &Hit) -> bool {
        let (context, string) = (self.context(hit), &hit.owned.pattern.string);
        let is_imported =
            || self.imports.list.iter().any(|it| path::name(it.specifier()) == string);
        path::extension(self.path) == "go"
            && (context.names_own_package() || context.is_qualifier() && is_imported())
    }

    fn is_sql_file(&self) -> bool {
        path::extension(self.path) == "sql"
    }

    fn is_table_in_sql(&self, hit: &Hit) -> bool {
        self.is_sql_file()
            || (hit.owned.pattern.is_clause() || self.context(hit).follows_sql_keyword())
                && sql::is_in_statement(self.text, hit.bytes.end)
    }

    /// Files without an owner hold routes, labels and wiring, which name everything. They have no
    /// spec in which a false finding could be excused.
    fn is_certain_use(&self, hit: &Hit) -> bool {
        let (pattern, context) = (&hit.owned.pattern, self.context(hit));
        if self.is_table_in_sql(hit) {
            true
        } else if pattern.is_clause() {
            pattern.words().next().is_some_and(|keyword| !keyword.contains(char::is_lowercase))
        } else {
            // `db.orders = …` registers a model.
            !context.is_assigned()
                && (!pattern.is_one_word()
                    || context.is_asked_of_database()
                    || pattern.is_compound() && context.is_used_as_table())
        }
    }

    /// Many projects keep all their repositories in one folder, apart from the modules they serve.
    fn is_owners_repository(&self, hit: &Hit) -> bool {
        let table = hit.owned.pattern.words().last().unwrap_or_default();
        let owner = path::name(path::parent(hit.owned.owner_nearest_to(self.path)));
        schema::is_repository_of(self.path, [table, owner])
    }

    fn context(&self, hit: &Hit) -> Context<'_> {
        Context::of(self.text, self.without_quotes(hit))
    }

    fn without_quotes(&self, hit: &Hit) -> Range<usize> {
        let written = &self.text[hit.bytes.clone()];
        let start = hit.bytes.end - written.trim_start_matches(QUOTES).len();
        start..start + written.trim_matches(QUOTES).len()
    }

    fn drop_comments(&self, hits: &mut Vec<Hit>) {
        let Search { path, text, .. } = *self;
        let mut inert = match lang::of(path) {
            Some(language) => lang::with_parser_stack(|| language.inert_ranges(path, text)),
            None => comments::ranges(path, text),
        };
        inert.sort_by_key(|range| range.start);
        let mut inert = inert.into_iter().peekable();
        hits.retain(|hit| {
            while inert.next_if(|range| range.end <= hit.bytes.start).is_some() {}
            inert.peek().is_none_or(|range| range.start >= hit.bytes.end)
        });
    }

    /// A table's name is often a good name for a variable too.
    fn drop_namesakes(&self, hits: &mut Vec<Hit>) {
        if self.is_sql_file() {
            return;
        }
        let (mut lines, mut declared) = (Lines::new(self.text), HashSet::new());
        for hit in hits.iter().filter(|hit| self.context(hit).declares()) {
            let (line, string) = (lines.at(hit.bytes.start), &hit.owned.pattern.string);
            // In C#, each type that a declaration names is an import too, but binds nothing.
            let binds = |it: &Import| it.span.line == line && it.names().next().is_some();
            if !imports_up_to(self.imports, line).any(binds) && string.chars().all(is_word) {
                declared.insert(string);
            }
        }
        hits.retain(|hit| {
            !declared.contains(&hit.owned.pattern.string) || self.context(hit).is_no_variable()
        });
    }
}

/// The import of an owned name, or a column after it, is as serious as the worst that the file does with it.
fn excuse_dependent(uses: &mut [DataUse], are_dependent: &[bool]) {
    let (dependent, others): (Vec<_>, Vec<_>) =
        uses.iter_mut().zip(are_dependent).partition(|(_, is_dependent)| **is_dependent);
    let worst = others.iter().map(|(it, _)| (&it.string, it.excuse)).into_grouping_map().min();
    for (used, _) in dependent {
        used.excuse = worst.get(&used.string).copied().flatten();
    }
}

/// What the imports bind at run time. Java and PHP give a name as the end of the specifier.
fn imported_names(imports: &Imports) -> HashSet<&str> {
    let at_run_time = imports.list.iter().filter(|it| !it.is_type_only);
    at_run_time.flat_map(|it| it.names().chain(it.specifier().rsplit(['.', '\\']).next())).collect()
}

/// The last few imports that start on `line` or before it.
fn imports_up_to(imports: &Imports, line: u32) -> impl Iterator<Item = &Import> {
    let end = imports.list.partition_point(|import| import.span.line <= line);
    imports.list[..end].iter().rev().take(8)
}

/// The `orders` of `import "../orders/service"` is a folder, not the table.
fn is_in_specifier(text: &str, hit: Range<usize>, line: u32, imports: &Imports) -> bool {
    // Diesel makes a module of each table.
    if ["::table", "::dsl"].iter().any(|it| text[hit.end..].starts_with(it)) {
        return false;
    }
    let word = around(text, hit.clone(), |c| !c.is_whitespace() && !"\"'`(){},;".contains(c));
    imports_up_to(imports, line + 1).any(|import| {
        let is_more_than_the_string = word.len() > hit.len();
        (import.span.line == line || is_more_than_the_string)
            && import.specifier().starts_with(word)
            || import.span.line == line
                && word.starts_with(import.specifier())
                && word.find(&text[hit.clone()]).is_some_and(|at| at < import.specifier().len())
    })
}

/// The hit, widened by the characters that `belongs` accepts, within reason.
fn around(text: &str, hit: Range<usize>, belongs: impl Fn(char) -> bool) -> &str {
    const MAX_CHARS: usize = 200;
    let width = |chars: &mut dyn Iterator<Item = char>| -> usize {
        chars.take(MAX_CHARS).take_while(|c| belongs(*c)).map(char::len_utf8).sum()
    };
    &text[hit.start - width(&mut text[..hit.start].chars().rev())
        ..hit.end + width(&mut text[hit.end..].chars())]
}
