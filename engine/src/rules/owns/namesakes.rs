//! Tells a use of owned data from a name of the file's own that is spelt the same. It goes by the
//! words around it, which are much alike in all languages.

use std::ops::Range;

use super::pattern::{self, QUOTES};
use super::sql;
use crate::surface::STORAGE_WORDS;
use crate::text::{is_word, last_word};

const DECLARING_WORDS: [&str; 6] = ["const", "let", "mut", "var", "val", "for"];
const FUNCTION_WORDS: [&str; 5] = ["def", "fn", "func", "fun", "function"];

/// What code usually calls its connection to a database.
const DATABASE_NAMES: [&str; 7] = ["db", "database", "prisma", "knex", "tx", "trx", "mongo"];

/// And an object whose members are tables.
const SCHEMA_NAMES: [&str; 4] = ["schema", "table", "model", "query"];

/// The functions of query builders that take the name of a table.
const TABLE_FUNCTIONS: [&str; 13] = [
    "table",
    "Table",
    "From",
    "Into",
    "leftJoin",
    "LeftJoin",
    "collection",
    "getCollection",
    "selectFrom",
    "insertInto",
    "updateTable",
    "deleteFrom",
    "innerJoin",
];

/// One word, and the text on either side of it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    before: &'a str,
    after: &'a str,
}

impl<'a> Context<'a> {
    pub fn of(text: &'a str, word: Range<usize>) -> Self {
        const REACH: usize = 200;
        let start = text.floor_char_boundary(word.start.saturating_sub(REACH));
        let end = text.floor_char_boundary(word.end + REACH);
        Context { before: &text[start..word.start], after: &text[word.end..end] }
    }

    /// As a variable, a field, a parameter or a function.
    pub fn declares(self) -> bool {
        let line = self.before.rsplit('\n').next().unwrap_or_default();
        // As in `orders, err := …` and `for _, orders := range …`.
        let is_in_list = |c: char| is_word(c) || matches!(c, ',' | ' ' | '\t');
        let rest = self.after.trim_start_matches(is_in_list);
        let is_assigned = line.chars().all(is_in_list)
            && (rest.starts_with(":= ")
                || rest.starts_with("= ")
                    && line.split_whitespace().all(|it| it.ends_with(','))
                    && (self.after.starts_with(',') || self.after.starts_with(" = ")));
        // Go's fields and parameters, as in `orders []Order`.
        let kind = self.after.strip_prefix(' ').unwrap_or_default().trim_start_matches(' ');
        let has_type = ["[]", "*", "map["].iter().any(|it| {
            kind.strip_prefix(it).is_some_and(|name| name.starts_with(char::is_alphabetic))
        });
        let is_parameter = line.trim_end().ends_with(['(', ','])
            && line.matches('(').count() == line.matches(')').count() + 1
            && !line.contains('{')
            && line.split([' ', '\t', '(']).any(|word| FUNCTION_WORDS.contains(&word));
        let is_after_keyword = DECLARING_WORDS.contains(&self.word_before())
            && [" = ", ":", " :=", " in ", " of "].iter().any(|next| self.after.starts_with(next));
        let is_function =
            FUNCTION_WORDS.contains(&self.word_before()) && self.after.starts_with('(');
        is_assigned
            || has_type
            || is_parameter
            || is_after_keyword
            || is_function
            || self.follows_type()
            || self.is_destructured(line)
            || line.ends_with('(') && self.after.starts_with(") =>")
            || line.ends_with('$') && self.after.starts_with(" = ")
    }

    /// As in `List<Order> orders = …` and `Order[] orders)`.
    fn follows_type(self) -> bool {
        let ends_type = |it: &str| {
            it.ends_with("[]") || it.strip_suffix('>').is_some_and(|it| it.ends_with(is_word))
        };
        self.before.strip_suffix(' ').is_some_and(ends_type)
            && [" = ", ";", ",", ")"].iter().any(|next| self.after.starts_with(next))
    }

    /// As in `const [orders, setOrders] = …`, unless it is taken from something that may hold tables.
    fn is_destructured(self, line: &str) -> bool {
        let rest = self.after.split('\n').next().unwrap_or_default();
        let opens = line.trim_start().split_once(' ').is_some_and(|(keyword, pattern)| {
            DECLARING_WORDS.contains(&keyword)
                && pattern.starts_with(['[', '{'])
                && !pattern.contains('=')
        });
        let is_plain = |value: &str| {
            !may_hold_tables(value) && !value.contains("import") && !value.contains("require")
        };
        opens && rest.split_once(" = ").is_some_and(|(_, value)| is_plain(value))
    }

    /// Quoted, a member of something else, or a table in SQL: no variable is written so.
    pub fn is_no_variable(self) -> bool {
        let is_member = self
            .before
            .strip_suffix('.')
            .is_some_and(|object| !["self", "this", "."].iter().any(|own| object.ends_with(own)));
        is_member || self.before.ends_with(QUOTES) || self.follows_sql_keyword()
    }

    /// As in `user.orders.length`, `f(orders=1)` and `pub orders: Vec<Order>`. A query would call a method on it.
    pub fn is_field_or_keyword(self) -> bool {
        let (object, gap) = self.word_and_gap_before();
        if let Some(kind) = self.after.trim_start_matches('?').strip_prefix(": ") {
            return kind.starts_with(char::is_uppercase) && gap.ends_with(char::is_whitespace);
        }
        if gap.trim_end().ends_with(['(', ',']) {
            return self.after.starts_with('=') && !self.after.starts_with("==");
        }
        let rest =
            self.after.trim_start().trim_start_matches(['?', '.']).trim_start_matches(is_word);
        matches!(gap, "." | "?.")
            && !may_hold_tables(object)
            && !rest.starts_with('(')
            && !self.follows_sql_keyword()
    }

    /// As in `typeof orders.$inferSelect`, which is gone at run time.
    pub fn names_type(self) -> bool {
        let rest = self.after.trim_start_matches(|c| is_word(c) || matches!(c, '.' | '$'));
        self.word_before() == "typeof" && !rest.trim_start().starts_with(['=', '!', '('])
    }

    /// As in `FROM orders` and `join "orders"`.
    pub fn follows_sql_keyword(self) -> bool {
        let before = sql::before_default_schema(self.before).unwrap_or(self.before);
        let (word, gap) = Context { before, ..self }.word_and_gap_before();
        sql::leads_table(word) && pattern::compare_with_space(gap).is_some()
    }

    /// As in `db.orders`, `knex("orders")` and `collection("orders")`.
    pub fn is_asked_of_database(self) -> bool {
        let (word, gap) = self.word_and_gap_before();
        DATABASE_NAMES.contains(&word) && pattern::takes_member(gap)
            || self.is_first_argument(gap) && self.follows_table_function()
    }

    /// As in `knex(OrderLines)` and `repos.order_lines`. A plain word there may be any variable.
    pub fn is_used_as_table(self) -> bool {
        let (word, gap) = self.word_and_gap_before();
        let object = word.to_ascii_lowercase();
        let object = [&object, object.trim_end_matches('s')];
        let holds_tables = SCHEMA_NAMES.iter().chain(&STORAGE_WORDS).any(|it| object.contains(it));
        holds_tables && pattern::takes_member(gap)
            || gap.trim_end() == "("
                && self.after.trim_start().starts_with([')', ','])
                && (word == "transaction"
                    || self.follows_table_function()
                    || self.follows_statement())
    }

    /// As in `db.delete(OrderLines)`. Lists and maps have such methods too.
    fn follows_statement(self) -> bool {
        let (verb, gap) = self.word_and_gap_before();
        let before = &self.before[..self.before.len() - gap.len() - verb.len()];
        let (object, gap) = Context { before, ..self }.word_and_gap_before();
        matches!(verb, "delete" | "insert" | "update" | "query")
            && (DATABASE_NAMES.contains(&object) || object == "session")
            && pattern::takes_member(gap)
    }

    fn follows_table_function(self) -> bool {
        let (word, gap) = self.word_and_gap_before();
        // `Buffer.from` and `String::from` take any text.
        let receiver = self.before[..self.before.len() - gap.len()].strip_suffix(".from");
        let is_builder = receiver.is_some_and(|it| !last_word(it).starts_with(char::is_uppercase));
        is_builder || DATABASE_NAMES.contains(&word) || TABLE_FUNCTIONS.contains(&word)
    }

    /// As in `package orders`.
    pub fn names_own_package(self) -> bool {
        self.before.rsplit('\n').next() == Some("package ")
    }

    /// As in `orders.New`.
    pub fn is_qualifier(self) -> bool {
        self.after.starts_with('.') && !self.is_no_variable()
    }

    fn is_first_argument(self, gap: &str) -> bool {
        gap.strip_suffix(QUOTES) == Some("(") && self.after.starts_with(QUOTES)
    }

    /// As in `[OrderLine, Order]` and `register(OrderLine)`, but not `open(OrderLine).delete()`.
    pub fn is_only_listed(self) -> bool {
        let after = self.after.trim_start();
        let is_chained = after.strip_prefix(')').is_some_and(|it| it.trim_start().starts_with('.'));
        after.starts_with([',', ']', '}', ')']) && !is_chained
    }

    /// As in `` `${OrderLines}.price` ``, which names a column of a table that the query takes elsewhere.
    pub fn qualifies_column(self) -> bool {
        self.before.ends_with('{') && self.after.starts_with("}.")
    }

    pub fn is_in_import_statement(self) -> bool {
        let line = self.before.rsplit('\n').next().unwrap_or_default().trim_start();
        ["import ", "from ", "use "].iter().any(|word| line.starts_with(word))
    }

    pub fn is_assigned(self) -> bool {
        self.after.starts_with(" = ")
    }

    fn word_and_gap_before(self) -> (&'a str, &'a str) {
        let (text, gap) =
            self.before.split_at(self.before.len() - pattern::gap_at_end(self.before));
        (last_word(text), gap)
    }

    /// Empty unless only white space lies between.
    fn word_before(self) -> &'a str {
        last_word(self.before.trim_end())
    }
}

fn may_hold_tables(code: &str) -> bool {
    let code = code.to_ascii_lowercase();
    DATABASE_NAMES.iter().chain(&SCHEMA_NAMES).any(|it| code.contains(it))
}
