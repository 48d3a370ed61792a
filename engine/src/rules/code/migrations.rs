//! A migration or a seed script stands outside the concept that owns the database's package, and has to
//! import it all the same.

use crate::lang::PACKAGE_PREFIX;
use crate::project::Project;
use crate::rules::{Excuse, Finding, owns};
use crate::text;

/// A package with one of these words in its name talks to a database.
const DATABASE_WORDS: &str = "activerecord alembic dapper db diesel doctrine drizzle \
    entityframeworkcore flywaydb goose gorm hibernate jdbc jooq knex kysely libsql liquibase mikro \
    mongodb mongoose mysql mysql2 peewee pg pgx postgres pq prisma psycopg psycopg2 pymongo \
    sequelize sql sqlalchemy sqlite sqlite3 sqlmodel sqlx typeorm xorm";

/// Drops a migration's findings on owned packages of that kind, and lowers those on any other.
pub fn spare_owned_packages(project: &Project, file: &str, findings: &mut Vec<Finding>) {
    let is_on_owned = |it: &Finding| owned_package(project, it).is_some();
    let concept = || project.owner(file).map(|it| it.folder());
    if !findings.iter().any(is_on_owned) || !owns::is_setup_by_path(file, concept()) {
        return;
    }
    let spare = |finding: Finding| match owned_package(project, &finding) {
        Some(package) if is_for_databases(package) => None,
        Some(_) => Some(finding.excused_by(Some(Excuse::Migration))),
        None => Some(finding),
    };
    *findings = std::mem::take(findings).into_iter().filter_map(spare).collect();
}

/// The package, if it is an entry of `owns` that forbids it. A ban means what it says.
fn owned_package<'f>(project: &Project, finding: &'f Finding) -> Option<&'f str> {
    let package = finding.target.as_deref()?.strip_prefix(PACKAGE_PREFIX)?;
    let origin = finding.origin.as_deref()?;
    let owner = project.spec_at(&origin.file)?;
    owner.packages.iter().any(|it| it.line == origin.line).then_some(package)
}

fn is_for_databases(package: &str) -> bool {
    let mut words = text::words(package);
    words.any(|(_, word)| DATABASE_WORDS.split(' ').any(|it| word.eq_ignore_ascii_case(it)))
}
