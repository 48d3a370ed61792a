//! Which outside package a specifier names.

use std::borrow::Cow;

use super::package::split_name;

pub fn package_name(specifier: &str) -> Option<String> {
    let specifier = without_loaders(specifier);
    if specifier.contains("://") {
        return Some(specifier.into());
    }
    if specifier.is_empty() || specifier.starts_with(['.', '/', '#']) {
        let (_, installed) = specifier.rsplit_once("/node_modules/")?;
        return Some(split_name(installed).0.into());
    }
    if nodejs_built_in_modules::BUILTINS.contains(&specifier) {
        return Some(["node:", split_name(specifier).0].concat());
    }
    // A scope may follow a scheme, as in `jsr:@std/fs`.
    let (scheme, path) = specifier.split_at(specifier.find(':').map_or(0, |colon| colon + 1));
    Some([scheme, split_name(path).0].concat())
}

/// The specifier, with `node:` before a module that is built in.
pub fn package_path(specifier: &str) -> Cow<'_, str> {
    match without_loaders(specifier) {
        bare if nodejs_built_in_modules::BUILTINS.contains(&bare) => {
            ["node:", bare].concat().into()
        }
        other => other.into(),
    }
}

/// The specifier without what a bundler adds, as in `loader!./a.css` and `./a.svg?raw`.
pub fn without_loaders(specifier: &str) -> &str {
    if memchr::memchr2(b'!', b'?', specifier.as_bytes()).is_none() {
        return specifier;
    }
    let specifier = specifier.rsplit('!').next().unwrap_or(specifier);
    specifier.split('?').next().unwrap_or(specifier)
}
