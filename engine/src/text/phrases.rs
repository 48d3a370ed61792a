//! Counts and lists in a sentence.

/// "1 spec", "2 specs".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "3 specs and 1 rule", without those that are 0. If all are, it gives the first.
pub fn counts(all: &[(usize, &str)]) -> String {
    let has_any = all.iter().any(|(number, _)| *number > 0);
    let shown =
        all.iter().enumerate().filter(|(at, (number, _))| *number > 0 || !has_any && *at == 0);
    list(shown.map(|(_, (number, noun))| count(*number, noun)), usize::MAX)
}

/// "a", "a and b", "a, b and c", or, past `most` items, "a, b and 3 more".
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> =
        items.by_ref().take(most).map(|item| item.as_ref().into()).collect();
    match items.count() {
        0 => {}
        rest => shown.push(format!("{rest} more")),
    }
    match shown.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}
