//! The words with which people allow and forbid things, and a text split into them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// [`with_plain_marks`] turns every cross mark into this one.
pub const CROSS: &str = "❌";
pub const TICK: &str = "✅";

const CROSSES: [&str; 14] = [
    "✗",
    "✘",
    "✖",
    "✕",
    "❎",
    "🚫",
    "⛔",
    "🛑",
    "🙅",
    "☒",
    "🔴",
    ":x:",
    ":no_entry:",
    ":no_entry_sign:",
];
const TICKS: [&str; 6] = ["✓", "✔", "☑", "🟢", ":white_check_mark:", ":heavy_check_mark:"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Not,
    Cross,
    Forbidden,
    /// It forbids, but may as well describe data, as in "blocked users".
    Blocked,
    /// It forbids as a label, and only advises in a remark.
    Avoid,
    Doubt,
    Except,
    Permit,
    Import,
    Use,
    /// One way to use a concept, which leaves others.
    Call,
    Modal,
    Pronoun,
    Filler,
    Direct,
    /// It starts the reason for a ban.
    Reason,
    /// It starts a limit on a ban.
    Condition,
    /// It shows that a ban is on a part of the thing, or on other things.
    Part,
    /// A path, or a span of code.
    Code,
    Other,
}

const VOCABULARY: [(Class, &str); 18] = [
    (Class::Not, "not never no nor neither none nothing nope false cannot dont doesnt non"),
    (Class::Cross, CROSS),
    (
        Class::Forbidden,
        "forbidden forbid forbids prohibited disallowed disallow off-limits no-go not-allowed \
         blacklist blacklisted denylist blocklist don'ts non-dependencies anti-dependencies",
    ),
    (
        Class::Blocked,
        "ban bans banned blocked denied deny excluded exclude excludes exclusions illegal",
    ),
    (Class::Avoid, "avoid avoided avoids removed dropped former formerly unwanted rejected"),
    (Class::Doubt, "discouraged restricted maybe tbd undecided previously n/a"),
    (Class::Except, "except excepting exception exceptions excluding besides beyond"),
    (
        Class::Permit,
        "✅ allowed allow allows permitted permit permits ok okay fine yes true approved whitelist \
         allowlist importable usable",
    ),
    (
        Class::Import,
        "import imports imported importing depend depends depended depending dependency \
         dependencies deps rely relies know knows",
    ),
    (
        Class::Use,
        "use uses used using usage touch touches touched reference references referenced access accessed accesses \
         need needs needed",
    ),
    (Class::Call, "call calls called calling read reads talk talks"),
    (
        Class::Modal,
        "is are was were be been must should shall may can could will would do does has have",
    ),
    (Class::Pronoun, "it them this these those following below"),
    (
        Class::Filler,
        "a an the any anything all everything ever on upon to of about we you i us here there our \
         and or but which that what code production module modules concept concepts package \
         packages service services things list strictly explicitly absolutely deliberately \
         intentionally longer anymore more again also even please always under circumstances \
         whatsoever anywhere either both limits bounds status rule rules note notes why reason \
         remark remarks comment policy verdict important warning stay stays remain remains",
    ),
    (Class::Direct, "direct directly"),
    (Class::Reason, "because since as per so due see until instead"),
    (
        Class::Condition,
        "in from for when if inside within at with without during by via through outside unless \
         before after",
    ),
    (
        Class::Part,
        "its their internal internals private repository repositories table tables write writes \
         writing written mutate mutates mutations modify modifies else others unlisted optional \
         required add adding edit extend",
    ),
];

static CLASSES: LazyLock<FxHashMap<&str, Class>> = LazyLock::new(|| {
    let lists = VOCABULARY.into_iter();
    lists.flat_map(|(class, list)| list.split(' ').map(move |word| (word, class))).collect()
});

#[derive(Debug, Clone)]
pub struct Word {
    /// In lower case.
    pub text: String,
    pub class: Class,
    pub start: usize,
    pub end: usize,
}

impl Word {
    pub fn is(&self, words: &[&str]) -> bool {
        words.contains(&&*self.text)
    }

    pub fn denies(&self) -> bool {
        use Class::*;
        matches!(self.class, Not | Cross | Forbidden | Blocked | Avoid | Doubt)
    }

    /// Whether it names or describes something, rather than allows, forbids or joins.
    pub fn is_content(&self) -> bool {
        matches!(self.class, Class::Part | Class::Code | Class::Other)
    }

    pub fn is_verb(&self) -> bool {
        matches!(self.class, Class::Permit | Class::Import | Class::Use | Class::Call)
    }
}

pub fn has(words: &[Word], class: Class) -> bool {
    words.iter().any(|word| word.class == class)
}

pub fn says(words: &[Word], any_of: &[&str]) -> bool {
    words.iter().any(|word| word.is(any_of))
}

pub fn with_plain_marks(text: &str) -> String {
    let mut text = text.replace('\u{fe0f}', "");
    for (marks, plain) in [(&CROSSES[..], CROSS), (&TICKS[..], TICK)] {
        for mark in marks {
            if text.contains(mark) {
                text = text.replace(mark, plain);
            }
        }
    }
    // Further on, it is more likely to multiply.
    text.strip_prefix('×').map(|rest| format!("{CROSS}{rest}")).unwrap_or(text)
}

pub fn split(text: &str) -> Vec<Word> {
    let is_inner = |c: char| {
        c.is_alphanumeric() || matches!(c, '_' | '-' | '/' | '.' | '\'' | '’' | '@' | '$' | '*')
    };
    let mut words: Vec<Word> = Vec::new();
    let mut end = 0;
    while let Some(first) = text[end..].chars().next() {
        let (start, rest) = (end, &text[end..]);
        let length = match first {
            '`' => rest[1..].find('`').map_or(rest.len(), |close| close + 2),
            _ if is_inner(first) => rest.find(|c| !is_inner(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        end += length;
        let word = rest[..length].trim_matches(['*', '_', '.', '-', '\'', '’']);
        if first == '`' || word.contains(char::is_alphanumeric) || [CROSS, TICK].contains(&word) {
            let text = match word.is_ascii() {
                true => word.to_ascii_lowercase(),
                false => word.to_lowercase().replace('’', "'"),
            };
            words.push(Word { class: class_of(&text), text, start, end });
        }
    }
    if let Some(first) = words.first_mut().filter(|first| first.text == "without") {
        first.class = Class::Not;
    }
    for at in 1..words.len() {
        if let Some((first, second)) = classes_of_phrase(&words[at - 1].text, &words[at].text) {
            (words[at - 1].class, words[at].class) = (first, second);
        }
    }
    if let Some(at) = exception_to_all(&words) {
        for word in &mut words[..at] {
            word.class = Class::Filler;
        }
        words[at].class = Class::Except;
    }
    words
}

/// Where "but" or "except" stands, if the words open as "Any other concept but" does.
pub fn exception_to_all(words: &[Word]) -> Option<usize> {
    words.first().filter(|first| first.is(&["any", "anything", "all", "every", "everything"]))?;
    let is_exception = |word: &Word| word.class == Class::Except || word.text == "but";
    let at = words.iter().position(is_exception)?;
    let is_general = |word: &Word| word.class == Class::Filler || word.is(&["other", "else"]);
    words[..at].iter().skip(1).all(is_general).then_some(at)
}

fn class_of(word: &str) -> Class {
    match CLASSES.get(word) {
        Some(class) => *class,
        None if word.contains(['`', '/', '.', '*', '_']) => Class::Code,
        None if word.ends_with("n't") => Class::Not,
        None => Class::Other,
    }
}

/// The classes of two words that mean something else together.
fn classes_of_phrase(first: &str, second: &str) -> Option<(Class, Class)> {
    use Class::*;
    Some(match (first, second) {
        ("off", "limits") | ("keep" | "stay" | "hands", "away" | "out" | "off") => {
            (Forbidden, Filler)
        }
        ("independent", "of" | "from") | ("decoupled" | "isolated", "from") => (Forbidden, Filler),
        ("out", "of") | ("not", "yet") => (Doubt, Filler),
        ("to", "keep" | "avoid" | "prevent" | "preserve" | "ensure" | "break") => (Reason, Other),
        ("its" | "their", "code" | "files" | "modules") => (Filler, Filler),
        ("internal", "modules" | "concepts" | "packages" | "services") => (Filler, Filler),
        ("zero", "import" | "imports" | "calls" | "uses" | "usage" | "references") => {
            (Not, class_of(second))
        }
        ("nothing" | "no", "more") => (Not, Part),
        ("other", "than") | ("apart" | "aside", "from") => (Except, Filler),
        ("outside", "these" | "those") => (Except, Pronoun),
        ("all" | "anything" | "everything", "but") => (Filler, Except),
        ("nothing" | "none", "but") => (Not, Except),
        ("no" | "without", "exception" | "exceptions") => (Filler, Filler),
        ("not", "listed" | "mentioned" | "named" | "declared" | "only" | "just" | "always") => {
            (Not, Part)
        }
        ("import" | "imports" | "read" | "reads" | "away", "from") => (class_of(first), Filler),
        _ => return None,
    })
}

/// The clauses of `text`, each with the punctuation that stands before it.
pub fn clauses<'t, 'w>(text: &'t str, words: &'w [Word]) -> Vec<(&'t str, &'w [Word])> {
    let is_joined = |a: &Word, b: &Word| {
        let gap = &text[a.end..b.start];
        !(gap.contains([',', ';', '.', '!', '(', ')', '[', ']', '—', '–', '-', '→', '|'])
            || text[..a.end].ends_with('.')
            || b.class == Class::Filler && b.text == "but"
            || a.text == "and" && matches!(b.class, Class::Modal | Class::Not)
            || gap.contains('\n')
                && text[b.start..].starts_with(char::is_uppercase)
                && a.is_content())
    };
    let mut end = 0;
    let with_gap = |clause: &'w [Word]| {
        let gap = &text[end..clause[0].start];
        end = clause[clause.len() - 1].end;
        (gap.trim(), clause)
    };
    words.chunk_by(is_joined).map(with_gap).collect()
}

/// Where a head such as "A and B must never be imported" stops naming, as an index of `words`.
pub fn predicate_start(words: &[Word], is_banned: bool) -> Option<usize> {
    let ends_names = |word: &Word| match word.class {
        Class::Not if word.text == "nor" => false,
        Class::Modal | Class::Reason | Class::Condition | Class::Direct => is_banned,
        Class::Filler | Class::Pronoun => {
            is_banned && word.is(&["here", "anywhere", "ever", "again", "under"])
        }
        Class::Permit | Class::Except => true,
        _ => word.denies() || word.text == "only",
    };
    let at = words.iter().skip(1).position(ends_names)? + 1;
    let is_lead_in = |word: &&Word| {
        word.class == Class::Modal
            || word.is_verb()
            || word.is(&["but", "and", "strictly", "also", "both", "all", "we"])
    };
    Some(at - words[1..at].iter().rev().take_while(is_lead_in).count())
}
