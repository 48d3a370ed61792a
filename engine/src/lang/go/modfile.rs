//! The directives of `go.mod` and `go.work` that say where a module is.

use crate::lang::Problem;

#[derive(Default)]
pub struct ModFile {
    pub module: Option<String>,
    pub requires: Vec<String>,
    /// Each module, with the folder that stands in for it if that is local.
    pub replaces: Vec<(String, Option<String>)>,
    pub uses: Vec<String>,
    /// The first problem. The valid lines still count.
    pub problem: Option<Problem>,
}

impl ModFile {
    pub fn parse(text: &str) -> ModFile {
        let mut file = ModFile::default();
        let mut block: Option<(&str, u32)> = None;
        for (line, number) in text.lines().zip(1..) {
            let outcome = match (words(line).as_deref(), block) {
                (None, _) => Err("a string never ends".into()),
                (Some([] | [_, "(", ")"]), _) => Ok(()),
                (Some([")"]), _) => block.take().map(drop).ok_or("`)` closes nothing".into()),
                (Some([verb, "("]), None) => {
                    block = Some((verb, number));
                    Ok(())
                }
                (Some(words), Some((verb, _))) => file.directive(verb, words),
                (Some([verb, words @ ..]), None) => file.directive(verb, words),
            };
            if let Err(cause) = outcome {
                file.problem.get_or_insert(Problem::syntax(number, cause));
            }
        }
        if let Some((_, number)) = block {
            file.problem = Some(Problem::syntax(number, "`(` is never closed"));
        }
        file
    }

    fn directive(&mut self, verb: &str, words: &[&str]) -> Result<(), String> {
        match (verb, words) {
            ("module", [path]) => self.module = Some(path.to_string()),
            ("require", [path, _]) => self.requires.push(path.to_string()),
            ("use", [folder]) => self.uses.push(folder.to_string()),
            ("replace", [path, "=>", new @ ..] | [path, _, "=>", new @ ..])
                if matches!(new.len(), 1 | 2) =>
            {
                let folder = (new.len() == 1).then(|| new[0].to_string());
                self.replaces.push((path.to_string(), folder));
            }
            ("module" | "require" | "use" | "replace", _) => {
                return Err(format!("`{verb}` is malformed"));
            }
            ("go" | "toolchain" | "godebug" | "exclude" | "retract" | "tool" | "ignore", _) => {}
            _ => return Err(format!("`{verb}` is no directive")),
        }
        Ok(())
    }
}

/// The words of a line, without quotes and the comment. Returns `None` if a string never ends.
fn words(line: &str) -> Option<Vec<&str>> {
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
        let (word, after) = match first {
            '"' | '`' => rest[1..].split_once(first)?,
            '(' | ')' => rest.split_at(1),
            _ => {
                let ends = |(at, c): &(usize, char)| {
                    c.is_whitespace() || matches!(c, '(' | ')') || rest[*at..].starts_with("//")
                };
                rest.split_at(rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at))
            }
        };
        words.push(word);
        rest = after.trim_start();
    }
    Some(words)
}
