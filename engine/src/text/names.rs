//! Comparing names as people write them.

/// A name as it is compared: without case, spaces, `-` and `_`.
pub fn fold(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        let mut folded = name.to_ascii_lowercase();
        folded.retain(|c| c != '_');
        folded
    } else {
        folded(name).collect()
    }
}

pub fn same_name(a: &str, b: &str) -> bool {
    // Nearly every pair differs at once, and folding is slow.
    let initial = |name: &str| name.bytes().next().filter(u8::is_ascii_alphanumeric);
    initial(a).zip(initial(b)).is_none_or(|(a, b)| a.eq_ignore_ascii_case(&b))
        && folded(a).eq(folded(b))
}

/// Whether `written` is a slip of the fingers away from `name`, and not that name itself.
pub fn is_near_miss(written: &str, name: &str) -> bool {
    is_near_miss_folded(&fold(written), &fold(name))
}

/// The same for names that [`fold`] has given.
pub fn is_near_miss_folded(written: &str, name: &str) -> bool {
    // One slip brings one letter and loses one at most, which is much quicker to see than the distance.
    let letters = |word: &str| word.chars().fold(0_u64, |set, it| set | 1 << (it as u32 % 64));
    let allowed = if name.len() < 8 { 1 } else { 2 };
    // "OAuth" and "Auth0" are other things than "Auth".
    written.len() >= 4
        && written.len().abs_diff(name.len()) <= allowed
        && written.chars().next() == name.chars().next()
        && (letters(written) ^ letters(name)).count_ones() as usize <= 2 * allowed
        && written.matches(char::is_numeric).eq(name.matches(char::is_numeric))
        && (1..=allowed).contains(&strsim::osa_distance(written, name))
}

fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|c| !c.is_whitespace() && !matches!(c, '-' | '_'))
        .flat_map(char::to_lowercase)
}
