//! Migrations, seed scripts, fixtures, schemas and repositories, which name tables by their nature.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use heck::ToSnakeCase;
use itertools::Itertools;

use crate::{path, surface, text};

const FOLDERS: [&str; 6] = ["migrations", "seeders", "alembic", "flyway", "liquibase", "initdb"];

/// A concept may have one of these names for another reason.
const AMBIGUOUS_FOLDERS: [&str; 7] =
    ["migration", "migrate", "seed", "seeds", "seeder", "fixture", "fixtures"];

const DATABASE_FOLDERS: [&str; 6] = ["db", "database", "prisma", "drizzle", "supabase", "sql"];

/// These count directly below one of the [`DATABASE_FOLDERS`].
const DATABASE_SUBFOLDERS: [&str; 5] = ["changelog", "factories", "schema", "schemas", "versions"];

/// A file's name starts or ends with one of these words, as in `seed-dev.ts` or `OrderSeeder.php`.
const FILE_WORDS: [&str; 8] =
    ["seed", "seeds", "seeder", "migration", "migrations", "migrate", "fixture", "fixtures"];

/// What the frameworks make a migration or a seeder say, wherever it is kept.
static MARKERS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let markers = [
        "implements MigrationInterface",
        "extends Migration ",
        "extends Migration\n",
        "extends AbstractMigration",
        "extends BaseJavaMigration",
        "extends Seeder",
        "ActiveRecord::Migration",
        "ActiveRecord::Schema",
        "Ecto.Migration",
        "(migrations.Migration)",
        "(MigrationBuilder ",
        "\ndown_revision",
        "exports.up =",
        "exports.seed =",
        "+goose Up",
        "migrate:up",
    ];
    AhoCorasick::new(markers).expect("a few short strings fit")
});

/// Whether the whole file sets data up. `concept` is the folder of its owner.
pub fn is_setup(file: &str, concept: Option<&str>, text: &str) -> bool {
    let folders = Vec::from_iter(path::parts(path::parent(file)).map(str::to_ascii_lowercase));
    let folders = || folders.iter().map(String::as_str);
    let concept_depth = path::parts(concept.unwrap_or_default()).count();
    let is_below_database = |(above, name)| {
        DATABASE_FOLDERS.contains(&above)
            && (AMBIGUOUS_FOLDERS.contains(&name) || DATABASE_SUBFOLDERS.contains(&name))
    };
    let is_sql = path::extension(file) == "sql";
    folders().any(|name| FOLDERS.contains(&name))
        || folders().skip(concept_depth).any(|name| AMBIGUOUS_FOLDERS.contains(&name))
        || folders().tuple_windows().any(is_below_database)
        || concept.map_or_else(|| is_named(file, &FILE_WORDS), |_| is_plainly_setup(file))
        || is_sql && (is_versioned(path::stem(file)) || changes_schema(text))
        || MARKERS.is_match(text)
}

pub fn is_setup_by_path(file: &str, concept: Option<&str>) -> bool {
    is_setup(file, concept, "")
}

/// Whether the file is named as a schema. That of an API holds resolvers, which do use data.
pub fn is_schema(file: &str) -> bool {
    let words = ["schema", "schemas", "structure"];
    (is_named(file, &words) || words.contains(&path::name(path::parent(file))))
        && !path::parts(file).any(|part| matches!(part, "graphql" | "gql"))
}

/// Whether the file is a repository that is named after one of `subjects`, as `db/repos/order.ts`
/// and `OrderLineDao.java` are after `orders`.
pub fn is_repository_of(file: &str, subjects: [&str; 2]) -> bool {
    let singular_words = |name: &str| {
        let singular = |word: &str| word.trim_end_matches(['s', 'e', 'i', 'y']).to_string();
        name.to_snake_case().split('_').map(singular).collect_vec()
    };
    let name = singular_words(path::stem(file));
    surface::holds_queries(file)
        && subjects.into_iter().any(|subject| name.starts_with(&singular_words(subject)))
}

/// A concept's own code has names such as `plan-migration.ts`, so there the word must stand alone, as
/// in `seed.ts` and `orders.seed.ts`.
fn is_plainly_setup(file: &str) -> bool {
    is_named(file, &["seeder"]) || path::stem(file).split('.').any(|it| FILE_WORDS.contains(&it))
}

fn is_named(file: &str, words: &[&str]) -> bool {
    let stem = path::stem(file).to_snake_case();
    let ends = [stem.split('_').next(), stem.rsplit('_').next()];
    ends.into_iter().flatten().any(|word| words.contains(&word))
}

/// `V2__orders`, `R__views`, `0002_orders` or `orders.up`.
fn is_versioned(stem: &str) -> bool {
    stem.trim_start_matches(['V', 'U']).starts_with(|c: char| c.is_ascii_digit())
        || stem.starts_with("R__")
        || matches!(path::extension(stem), "up" | "down")
}

fn changes_schema(sql: &str) -> bool {
    text::words(sql).tuple_windows().any(|((_, verb), (_, object))| {
        ["create", "alter"].iter().any(|it| verb.eq_ignore_ascii_case(it))
            && ["table", "index"].iter().any(|it| object.eq_ignore_ascii_case(it))
    })
}
