//! What the name of a folder says of the code in it.

use crate::tree::Dir;

/// Nothing in these is the project's own running code, at any depth.
const ASIDE: &str = "__generated__ __tests__ _vendor 3rdparty alembic bower_components buildSrc \
    cypress dist docs e2e examples fixtures gen generated migrations mocks project_template \
    spec stubs test tests testutil testutils third-party third_party thirdparty vendor vendored";

/// These support modules. Only a package with a manifest is a module there.
const SUPPORT: &str = "config constants helpers locale locales packaging schema schemas script \
    scripts translations types util utils";

/// These mostly hold files that are served or copied as they are, but a feature may have the name.
const RESOURCES: &str = "assets content public resources static static_src templates";

/// These hold translations if they have a folder for English.
const TRANSLATIONS: &str = "i18n l10n lang langs language languages locale locales translations";

/// These gather modules when they have several, and may be one themselves otherwise.
const HOLDERS: &str = "app apps cmd contrib crates domains features internal java kotlin lib libs \
    main modules packages pkg plugins source";

/// A package in one of these is a library, which others use as a whole.
const LIBRARY_HOLDERS: &str = "crates lib libs modules packages plugins";

/// These split one feature by technique.
const LAYERS: &str = "actions adapters api application assets commands components composables \
    context controller controllers dao data domain dto dtos entities entity forms handlers hooks \
    infra infrastructure lib management model models pages ports queries repositories repository \
    routes screens server service services state store stores templates templatetags ui usecases \
    views web widgets";

const MANIFESTS: &str = "Cargo.toml build.gradle build.gradle.kts go.mod manage.py package.json \
    pom.xml project.json pyproject.toml setup.py composer.json package.yml pubspec.yaml";

const LOCK_FILES: &str = "bun.lock package-lock.json pnpm-lock.yaml yarn.lock";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it.eq_ignore_ascii_case(name))
}

fn has_one_of(names: &str, dir: &Dir) -> bool {
    names.split(' ').any(|name| dir.file(name).is_some())
}

fn holds_translations(dir: &Dir) -> bool {
    let is_english = |it: &Dir| it.name().split(['-', '_']).next() == Some("en");
    is_among(TRANSLATIONS, dir.name()) && dir.dirs().any(is_english)
}

pub(super) fn is_aside(dir: &Dir) -> bool {
    let name = dir.name();
    holds_translations(dir)
        || is_among(ASIDE, name)
        || name.ends_with("-e2e")
        || name.ends_with("-migrations")
        || name.contains("{{")
}

/// Whether the name alone keeps the folder from being a module.
pub fn is_support(dir: &Dir) -> bool {
    is_aside(dir)
        || is_among(SUPPORT, dir.name())
        || dir.path() == "components/ui"
        || dir.path().ends_with("/components/ui")
}

pub(super) fn may_hold_resources(dir: &Dir) -> bool {
    is_among(RESOURCES, dir.name())
}

pub(super) fn is_holder(dir: &Dir) -> bool {
    is_among(HOLDERS, dir.name())
}

pub(super) fn is_among_libraries(dir: &Dir) -> bool {
    crate::path::parts(dir.path()).rev().skip(1).take(2).any(|it| is_among(LIBRARY_HOLDERS, it))
}

pub(super) fn is_layer(dir: &Dir) -> bool {
    is_among(LAYERS, dir.name()) || is_support(dir)
}

/// Whether the folder is built by itself.
pub fn is_package(dir: &Dir) -> bool {
    has_one_of(MANIFESTS, dir) || dir.files().any(|file| file.name().ends_with(".csproj"))
}

/// A copy of someone else's package comes without a lock file.
pub(super) fn is_built_here(dir: &Dir) -> bool {
    has_one_of(LOCK_FILES, dir)
}
