//! Regular expressions on paths, as patterns.

use std::collections::BTreeMap;

use itertools::Itertools;
pub use regex::bytes::Regex;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::{covering, folded};
use crate::init::new_rule::{below, negated};
use crate::path;

/// The limit on what an expression's choices multiply to.
const MAX_CHOICES: usize = 500;

/// A class with more characters than this is taken for "any".
const MAX_CLASS: usize = 6;

/// The group `$1` becomes `{name1}`.
pub const NAME_START: &str = "{name";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Token {
    Start,
    End,
    Byte(u8),
    /// Any text within one part of the path.
    Star,
    /// Any text.
    Any,
    /// Any number of folders.
    Deep,
    /// One part of the path that a group has captured.
    Name(u32),
}

const SLASH: Token = Token::Byte(b'/');

/// What each group that is referred to has matched.
#[derive(Default, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Groups(BTreeMap<u32, Vec<Token>>);

#[derive(Default, Clone)]
struct Choice {
    tokens: Vec<Token>,
    groups: Groups,
}

/// An expression, multiplied out.
#[derive(Default, Clone)]
pub struct Expression {
    source: String,
    choices: Vec<Choice>,
    /// What a negative lookahead takes out again.
    excluded: Vec<Choice>,
}

pub fn matcher(source: &str) -> Result<Regex, String> {
    let built = regex::bytes::RegexBuilder::new(source).unicode(false).build();
    built.map_err(|_| format!("wyx cannot read the expression `{source}`"))
}

impl Expression {
    /// `referring` is the text in which `$1` may stand for one of its groups, and `groups` has the
    /// values of those that it refers to itself. An error reads as a clause.
    pub fn parse(source: &str, referring: &str, groups: &Groups) -> Result<Expression, String> {
        let choices = |text: &str| {
            let marked = (1..=9).fold(text.to_string(), |text, number| {
                // `$1` is parsed as the byte 1, which no path has.
                text.replace(&format!("${number}"), &format!("\\x0{number}"))
            });
            let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
            Expander { referring, groups }.choices(&parser.parse(&marked).ok()?)
        };
        let parsed = match split_lookahead(source) {
            Some([before, refused, after]) => {
                let is_fixed = |all: &Vec<Choice>| {
                    all.iter().all(|it| {
                        it.tokens.first() == Some(&Token::Start) && !it.tokens.contains(&Token::Any)
                    })
                };
                let excluded = choices(before)
                    .filter(is_fixed)
                    .and(choices(&format!("{before}(?:{refused})")));
                choices(&[before, after].concat()).zip(excluded)
            }
            None => choices(source).zip(Some(Vec::new())),
        };
        let (choices, excluded) = parsed.ok_or_else(|| no_pattern(source))?;
        Ok(Expression { source: source.into(), choices, excluded })
    }

    pub fn plain(source: &str) -> Result<Expression, String> {
        Expression::parse(source, "", &Groups::default())
    }

    /// One expression for each set of values that its groups can have.
    pub fn by_groups(&self) -> Vec<(Groups, Expression)> {
        let grouped = self.choices.iter().cloned().into_group_map_by(|it| it.groups.0.clone());
        let part = |(groups, choices)| (Groups(groups), Expression { choices, ..self.clone() });
        grouped.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).map(part).collect()
    }

    /// One glob for each of its choices.
    pub fn globs(&self) -> Vec<String> {
        self.choices.iter().flat_map(|it| globs_of(it.anchored())).collect()
    }

    /// The patterns for what it matches of the paths from `folder`.
    pub fn patterns(&self, folder: &str) -> Vec<String> {
        let globs = |choices: &[Choice]| {
            let local = choices.iter().filter(|it| it.installed().is_none());
            let globs = Vec::from_iter(local.flat_map(|it| globs_of(it.anchored())));
            folded(simplified(globs)).into_iter().map(|glob| match &*glob {
                "" => crate::init::new_rule::literal(folder),
                _ => below(folder, &glob),
            })
        };
        // A pattern also covers what lies in a folder of that name.
        let files_only =
            self.choices.iter().filter(|it| it.tokens.ends_with(&[SLASH, Token::Star, Token::End]));
        let folders =
            files_only.flat_map(|it| globs_of(it.anchored())).map(|it| below(folder, &(it + "/")));
        globs(&self.choices).chain(globs(&self.excluded).chain(folders).map(negated)).collect()
    }

    /// Fails if the patterns and the expression disagree on one of `files`, as they may where a
    /// class of characters became `*`.
    pub fn verify(&self, folder: &str, files: &[&str]) -> Result<(), String> {
        let refers =
            self.source.split('$').skip(1).any(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        let Some(regex) = matcher(&self.source).ok().filter(|_| !refers) else { return Ok(()) };
        let covers = covering(&self.patterns(folder));
        let agrees = |file: &&str| {
            path::inside(file, folder)
                .is_none_or(|it| regex.is_match(it.as_bytes()) == covers(file))
        };
        files.iter().all(agrees).then_some(()).ok_or_else(|| no_pattern(&self.source))
    }

    /// Globs for the names of the packages that it matches, in `node_modules` or by their bare names.
    pub fn packages(&self, is_known: impl Fn(&str) -> bool) -> Vec<String> {
        let name = |choice: &Choice| {
            let installed = choice.installed();
            let bare =
                || choice.tokens.strip_prefix(&[Token::Start]).unwrap_or(&choice.tokens).to_vec();
            let tokens = [&[Token::Start][..], &installed.clone().unwrap_or_else(bare)].concat();
            let glob =
                globs_of(Choice { tokens, ..Choice::default() }.anchored()).into_iter().next()?;
            let glob = Some(glob.trim_matches('/')).filter(|it| !it.is_empty()).unwrap_or("*");
            (installed.is_some() || glob != "*" && is_known(glob)).then(|| glob.to_string())
        };
        let excluded = self.excluded.iter().filter_map(name).map(negated);
        self.choices.iter().filter_map(name).chain(excluded).unique().collect()
    }

    /// Whether it matches any text at all, as `.*` and `^(?!src)` start by doing.
    pub fn starts_with_all(&self) -> bool {
        self.choices.iter().any(|it| globs_of(it.anchored()) == [""])
    }
}

fn no_pattern(source: &str) -> String {
    format!("no pattern says the same as `{source}`")
}

/// What stands before, in and after a `(?!…)` that is outside all groups and choices.
fn split_lookahead(source: &str) -> Option<[&str; 3]> {
    let (before, rest) = source.split_once("(?!")?;
    let is_whole = |text: &str| {
        let ast = regex_syntax::ast::parse::Parser::new().parse(text);
        ast.ok().map(|it| !matches!(it, regex_syntax::ast::Ast::Alternation(_)))
    };
    let mut ends = rest.match_indices(')').map(|(at, _)| (&rest[..at], &rest[at + 1..]));
    let (refused, after) = ends.find(|(refused, _)| is_whole(refused).is_some())?;
    (is_whole(before)? && is_whole(after)?).then_some([before, refused, after])
}

struct Expander<'e> {
    referring: &'e str,
    groups: &'e Groups,
}

impl Expander<'_> {
    fn choices(&self, hir: &Hir) -> Option<Vec<Choice>> {
        let one = |tokens: Vec<Token>| Choice { tokens, groups: Groups::default() };
        let choices = match hir.kind() {
            HirKind::Empty => vec![one(Vec::new())],
            HirKind::Literal(literal) => {
                let tokens = literal.0.iter().map(|byte| self.tokens_for(*byte));
                vec![one(tokens.collect::<Option<Vec<_>>>()?.concat())]
            }
            HirKind::Look(Look::Start) => vec![one(vec![Token::Start])],
            HirKind::Look(Look::End) => vec![one(vec![Token::End])],
            HirKind::Look(_) => return None,
            HirKind::Class(class) => match &bytes_of(class)?[..] {
                // People write `.` for the dot of an extension.
                all if all.len() == usize::from(u8::MAX) && all.contains(&b'/') => {
                    vec![one(vec![Token::Byte(b'.')])]
                }
                all if all.len() <= MAX_CLASS => {
                    let tokens =
                        all.iter().filter(|it| **it != b'\\').map(|it| self.tokens_for(*it));
                    tokens.map(|it| it.map(one)).collect::<Option<_>>()?
                }
                _ => return None,
            },
            HirKind::Repetition(it) => match (it.min, it.max, it.sub.kind()) {
                (0, Some(1), _) => [vec![one(Vec::new())], self.choices(&it.sub)?].concat(),
                (0 | 1, None, HirKind::Class(class)) => {
                    let all = bytes_of(class).filter(|all| all.len() > MAX_CLASS)?;
                    vec![one(vec![if all.contains(&b'/') { Token::Any } else { Token::Star }])]
                }
                // `([^/]+/)*` is any number of folders.
                (min @ (0 | 1), None, _) => {
                    let inner = self.choices(&it.sub)?.into_iter().exactly_one().ok()?.tokens;
                    matches!(inner[..], [Token::Star | Token::Any, SLASH]).then_some(())?;
                    let none = (min == 0).then(|| one(Vec::new()));
                    none.into_iter().chain([one(vec![Token::Any, SLASH])]).collect()
                }
                _ => return None,
            },
            HirKind::Capture(it) if self.referring.contains(&format!("${}", it.index)) => {
                let named =
                    self.choices(&it.sub)?.into_iter().map(|choice| choice.captured(it.index));
                named.collect::<Option<_>>()?
            }
            HirKind::Capture(it) => self.choices(&it.sub)?,
            HirKind::Alternation(all) => {
                all.iter().map(|it| self.choices(it)).collect::<Option<Vec<_>>>()?.concat()
            }
            HirKind::Concat(all) => all.iter().try_fold(vec![one(Vec::new())], |heads, next| {
                let tails =
                    self.choices(next).filter(|it| it.len() * heads.len() <= MAX_CHOICES)?;
                Some(itertools::iproduct!(&heads, &tails).map(|(a, b)| a.followed_by(b)).collect())
            })?,
        };
        (choices.len() <= MAX_CHOICES).then_some(choices)
    }

    fn tokens_for(&self, byte: u8) -> Option<Vec<Token>> {
        match byte {
            number @ 1..=9 => self.groups.0.get(&number.into()).cloned(),
            _ => Some(vec![Token::Byte(byte)]),
        }
    }
}

fn bytes_of(class: &Class) -> Option<Vec<u8>> {
    let class = match class {
        Class::Bytes(class) => class.clone(),
        Class::Unicode(class) => class.to_byte_class()?,
    };
    Some(class.iter().flat_map(|range| range.start()..=range.end()).collect())
}

impl Choice {
    fn followed_by(&self, next: &Choice) -> Choice {
        let mut joined = self.clone();
        joined.tokens.extend(&next.tokens);
        joined.groups.0.extend(next.groups.0.clone());
        joined
    }

    /// As the group of this number, in which each wildcard becomes a name.
    fn captured(mut self, number: u32) -> Option<Choice> {
        let stars = self.tokens.iter_mut().filter(|it| **it == Token::Star);
        stars.zip(0..).for_each(|(star, at)| *star = Token::Name(number + 10 * at));
        let text = self.tokens.iter().filter(|it| !matches!(it, Token::Start | Token::End));
        self.groups.0.insert(number, text.copied().collect());
        (!self.tokens.contains(&Token::Any)).then_some(self)
    }

    /// The tokens for a whole path. There are none if an anchor stands in the middle.
    fn anchored(&self) -> Option<Vec<Token>> {
        let mut tokens = [&[Token::Any], &self.tokens[..], &[Token::Any]].concat();
        tokens.dedup_by(|a, b| a == b && !matches!(a, Token::Byte(_)));
        let tokens = tokens.strip_prefix(&[Token::Any, Token::Start]).unwrap_or(&tokens);
        let tokens = tokens.strip_suffix(&[Token::End, Token::Any]).unwrap_or(tokens);
        // A name is a whole part of the path already.
        let tokens = match tokens {
            [.., Token::Name(_), Token::Any] => &tokens[..tokens.len() - 1],
            _ => tokens,
        };
        tokens.iter().all(|it| !matches!(it, Token::Start | Token::End)).then(|| tokens.to_vec())
    }

    /// What follows `node_modules`, if it has that.
    fn installed(&self) -> Option<Vec<Token>> {
        let word = b"node_modules".map(Token::Byte);
        let at = self.tokens.windows(word.len()).rposition(|it| it == word)?;
        let rest = &self.tokens[at + word.len()..];
        Some(rest.strip_prefix(&[SLASH]).unwrap_or(rest).to_vec())
    }
}

/// Globs have no wildcard that runs through slashes, so each of those is spelt out.
fn globs_of(tokens: Option<Vec<Token>>) -> Vec<String> {
    use Token::{Any, Deep, Star};
    let Some(tokens) = tokens else { return Vec::new() };
    let Some(at) = tokens.iter().position(|it| *it == Any) else { return vec![spelt(&tokens)] };
    let (before, after) = (&tokens[..at], &tokens[at + 1..]);
    let ways: &[&[Token]] = match (before.last().copied(), after.first().copied()) {
        (None | Some(SLASH), None) => &[&[]],
        (_, None) => &[&[Star]],
        (_, Some(SLASH)) => &[&[Star, SLASH, Deep]],
        (None | Some(SLASH), _) => &[&[Deep, SLASH, Star]],
        _ => &[&[Star], &[Star, SLASH, Deep, SLASH, Star]],
    };
    // Past the few `**` that a pattern may have, this would only multiply.
    let ways = if after.iter().filter(|it| **it == Any).count() > 4 {
        &ways[ways.len() - 1..]
    } else {
        ways
    };
    ways.iter().flat_map(|way| globs_of(Some([before, way, after].concat()))).collect()
}

fn spelt(tokens: &[Token]) -> String {
    let tokens = tokens.iter().dedup_by(|a, b| a == b && **a == Token::Star);
    let bytes = tokens.flat_map(|token| match token {
        Token::Byte(byte) if b"*?[]{},!\\".contains(byte) => b"?".to_vec(),
        Token::Byte(byte) => vec![*byte],
        Token::Name(number) => format!("{NAME_START}{number}}}").into(),
        Token::Deep => b"**".to_vec(),
        _ => b"*".to_vec(),
    });
    let glob = String::from_utf8_lossy(&Vec::from_iter(bytes)).into_owned();
    match glob.strip_suffix('/') {
        Some(folder) if !path::name(folder).contains(['*', '{']) => folder.into(),
        _ => glob,
    }
}

/// `(^|/)a` gives `a` and `*/**/a`, which are `**/a`.
fn simplified(mut globs: Vec<String>) -> Vec<String> {
    for at in (0..globs.len()).rev() {
        let plain = globs[at].replacen("*/**/", "", 1);
        if let Some(other) = globs.iter().position(|it| *it == plain).filter(|it| *it != at) {
            let (before, after) = globs[at].split_once("*/**/").unwrap_or_default();
            if before.is_empty() || before.ends_with('/') {
                globs[other] = [before, "**/", after].concat();
                globs.remove(at);
            }
        }
    }
    globs
}
