//! `[resolve]` in `wyx.toml`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::path;
use crate::tree::Hints;

/// Where imports lead, if no file that wyx reads says so.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Resolve")]
pub struct ResolveTable {
    /// How an import starts, and the folder or file that this stands for: `{ "@pay" = "src/pay" }`.
    aliases: Option<BTreeMap<String, String>>,
    /// Folders from which an import's path may start, as on `sys.path` or an include path.
    roots: Option<Vec<String>>,
}

impl ResolveTable {
    pub fn into_hints(self) -> Result<Hints, String> {
        let alias = |(alias, place): (String, String)| match without_wildcard(&alias) {
            name if name.is_empty() || name.starts_with('.') || name.contains('*') => {
                Err(format!("`{alias}` is no alias; write how the imports start, as in \"@pay\""))
            }
            name => Ok((name.into(), inside_project(without_wildcard(&place))?)),
        };
        let roots = self.roots.iter().flatten().map(|root| inside_project(root));
        Ok(Hints {
            aliases: self.aliases.into_iter().flatten().map(alias).collect::<Result<_, _>>()?,
            roots: roots.collect::<Result<_, _>>()?,
        })
    }
}

/// People copy `"@pay/*" = "src/pay/*"` from a tsconfig.
fn without_wildcard(written: &str) -> &str {
    written.strip_suffix("/*").unwrap_or(written).trim_end_matches('/')
}

fn inside_project(written: &str) -> Result<String, String> {
    let place = path::join("", written);
    if written.starts_with('/') || written.contains(['\\', '*']) || path::is_inside(&place, "..") {
        return Err(format!("`{written}` must be a plain path in the project, as in \"src/pay\""));
    }
    Ok(place)
}
