//! Keeping the repository's text from passing for the host's own.

/// Hosts wrap context in tags such as `<system-reminder>`. Text from the repository must not close
/// one or open another, while `Promise<Order>` stays as it is.
pub fn escape_tags(text: String) -> String {
    let is_tag = |rest: &str| {
        let name = rest
            .split(|c: char| !c.is_ascii_alphabetic() && !"-_:|/".contains(c))
            .next()
            .unwrap_or_default();
        let roles = ["system", "human", "assistant", "developer", "instructions"];
        name.starts_with(['/', '|'])
            || name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.contains(['-', '_'])
            || roles.iter().any(|role| name.eq_ignore_ascii_case(role))
    };
    if !text.contains('<') {
        return text;
    }
    let mut pieces = text.split('<');
    let first = pieces.next().unwrap_or_default().to_string();
    pieces.fold(first, |text, piece| text + if is_tag(piece) { "&lt;" } else { "<" } + piece)
}
