//! The comments of the languages that wyx has no parser for.

use std::ops::Range;

use crate::path;

/// What opens and what closes each kind of comment. A longer opener stands before its prefix.
type Marks = &'static [(&'static str, &'static str)];

fn marks_of(extension: &str) -> Marks {
    match extension {
        "sql" => &[("--", "\n"), ("/*", "*/"), ("# ", "\n")],
        "sh" | "bash" | "r" | "R" | "tcl" | "cr" => &[("#", "\n")],
        "pl" | "pm" => &[("#", "\n"), ("=pod", "\n=cut"), ("=head", "\n=cut")],
        "ex" | "exs" => &[("#", "\n"), ("@doc \"\"\"", "\"\"\""), ("@moduledoc \"\"\"", "\"\"\"")],
        "jl" => &[("#=", "=#"), ("#", "\n")],
        "nim" => &[("#[", "]#"), ("#", "\n")],
        "ps1" => &[("<#", "#>"), ("#", "\n")],
        "lua" => &[("--[[", "]]"), ("--", "\n")],
        "hs" | "elm" => &[("--", "\n"), ("{-", "-}")],
        "ml" => &[("(*", "*)")],
        "fs" => &[("//", "\n"), ("(* ", "*)")],
        "clj" | "cljc" | "cljs" | "lisp" | "rkt" => &[(";", "\n"), ("#|", "|#")],
        "erl" => &[("%", "\n")],
        "f90" => &[("!", "\n")],
        "vb" => &[("'", "\n"), ("REM ", "\n")],
        _ => &[("//", "\n"), ("/*", "*/")],
    }
}

/// A string is skipped only if it ends on its line, so a stray quote does no harm beyond that.
pub fn ranges(file: &str, text: &str) -> Vec<Range<usize>> {
    let (marks, bytes) = (marks_of(path::extension(file)), text.as_bytes());
    let (mut comments, mut at) = (Vec::new(), 0);
    while at < bytes.len() {
        let opened = marks.iter().find(|(opener, _)| bytes[at..].starts_with(opener.as_bytes()));
        if let Some((opener, closer)) = opened.filter(|_| !is_other_hash(bytes, at)) {
            let body = at + opener.len();
            let end = text[body..].find(closer).map_or(text.len(), |it| body + it + closer.len());
            comments.push(at..end);
            at = end;
        } else if matches!(bytes[at], b'"' | b'\'') {
            at = string_end(bytes, at).unwrap_or(at + 1);
        } else {
            at += 1;
        }
    }
    comments
}

/// Elixir's `#{name}`, and the shell's `$#` and `${#list}`.
fn is_other_hash(bytes: &[u8], at: usize) -> bool {
    bytes[at..].starts_with(b"#{") || bytes[at] == b'#' && matches!(bytes[..at], [.., b'$' | b'{'])
}

fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    const MAX_BYTES: usize = 1000;
    let mut at = start + 1;
    while at < start + MAX_BYTES {
        match *bytes.get(at)? {
            b'\n' => break,
            b'\\' => at += 2,
            byte if byte == bytes[start] => return Some(at + 1),
            _ => at += 1,
        }
    }
    None
}
