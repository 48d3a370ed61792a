//! Code that looks like a data flow, or like coordination between modules. These are leads for a
//! reader to follow up, so each comes with what was seen.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use heck::ToSnakeCase;
use rayon::prelude::*;
use serde::Serialize;

use crate::lang::{self, MAX_SOURCE_BYTES};
use crate::modules::layout::{Layout, is_support};
use crate::modules::uses::{self, Use};
use crate::path;
use crate::project::Project;
use crate::spec::Kind;
use crate::text::{self, Lines};
use crate::tree::File;

const DATA_LIBRARIES: &str = "airflow apache-arrow apache_beam arquero arrow_array csv csv-parse \
    dagster danfojs dask datafusion dbt duckdb @duckdb encoding/csv luigi openpyxl \
    org.apache.beam org.apache.flink org.apache.spark org.springframework.batch pandas papaparse \
    parquet polars prefect pyarrow pyspark";

const DATA_WORDS: &str = "aggregate aggregation analytics dags etl exporter importer ingest \
    ingestion pipeline pipelines rollup transform transforms";

/// Outside SQL files, "group by" in lower case is mostly prose.
const AGGREGATIONS: [&str; 7] =
    ["GROUP BY", ".groupBy(", ".groupby(", ".group_by(", ".aggregate(", "$group:", "$group\""];

const EVENT_LIBRARIES: &str = "@nestjs/bull @nestjs/bullmq @nestjs/cqrs @nestjs/event-emitter \
    @nestjs/schedule agenda apscheduler blinker bull bullmq celery cron django.db.models.signals \
    django.dispatch dramatiq eventemitter2 eventemitter3 github.com/hibiken/asynq \
    github.com/robfig/cron huey inngest kafkajs node-cron node-schedule org.quartz \
    org.springframework.context.event org.springframework.scheduling rq tokio_cron_scheduler";

const EVENT_WORDS: &str = "consumer coordinator cron dispatcher handler job listener orchestrator \
    receiver saga scheduler signal subscriber sync task worker workflow";

const MAX_EVIDENCE: usize = 5;

#[derive(Serialize)]
pub struct Candidate<'a> {
    /// The module, or the folder where there is none.
    pub path: &'a str,
    /// How many files show a sign. `evidence` has the first few.
    pub files: usize,
    pub evidence: Vec<Evidence<'a>>,
}

#[derive(Serialize)]
pub struct Evidence<'a> {
    pub file: &'a str,
    pub line: u32,
    /// Reads on from the file's name.
    pub reason: String,
}

pub fn pipelines<'a>(
    project: &Project,
    layout: &Layout<'a>,
    files: &[&'a File],
) -> Vec<Candidate<'a>> {
    gather(project, layout, files, Kind::Pipeline, |file| {
        library(project, file, DATA_LIBRARIES)
            .or_else(|| aggregation(project, file))
            .or_else(|| Some((1, format!("has `{}` in its path", word(file, DATA_WORDS)?))))
    })
}

/// A sync is started by an event or a clock, and joins modules. Either alone is ordinary code.
pub fn syncs<'a>(
    project: &Project,
    layout: &Layout<'a>,
    files: &[&'a File],
    uses: &[Use<'a>],
) -> Vec<Candidate<'a>> {
    let mut imported: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for used in uses {
        let module = module_of(project, layout, used.to);
        let other = module.filter(|module| !path::is_inside(used.from, module));
        imported.entry(used.file.path()).or_default().extend(other);
    }
    gather(project, layout, files, Kind::Syncs, |file| {
        let modules = imported.get(file.path()).filter(|modules| !modules.is_empty())?;
        let (line, sign) = library(project, file, EVENT_LIBRARIES).or_else(|| {
            let word = word(file, EVENT_WORDS).filter(|_| modules.len() > 1)?;
            Some((1, format!("has `{word}` in its path")))
        })?;
        Some((line, format!("{sign}, and uses {}", text::list(modules, 3))))
    })
}

fn module_of<'a>(project: &Project, layout: &Layout<'_>, folder: &'a str) -> Option<&'a str> {
    let concept = project.owner_of_folder(folder).map(|spec| &folder[..spec.folder().len()]);
    // A concept at the source root would make all modules one.
    concept.into_iter().chain(layout.around(folder).last()).max_by_key(|module| module.len())
}

/// Those with the most evidence first. Files under a spec of this kind are already described.
fn gather<'a>(
    project: &Project,
    layout: &Layout<'a>,
    files: &[&'a File],
    kind: Kind,
    sign: impl Fn(&File) -> Option<(u32, String)> + Sync,
) -> Vec<Candidate<'a>> {
    let evidence = files.par_iter().filter_map(|file| {
        let folder = uses::home(project, file);
        let mut above = project.tree.dirs_down_to(folder);
        let is_aside = above.any(|dir| dir.file(kind.file_name()).is_some() || is_support(dir));
        let (line, reason) = (!is_aside).then(|| sign(file))??;
        let module = module_of(project, layout, folder).unwrap_or(folder);
        Some((module, Evidence { file: file.path(), line, reason }))
    });
    let mut by_module: BTreeMap<&str, Vec<Evidence<'_>>> = BTreeMap::new();
    for (module, evidence) in evidence.collect::<Vec<_>>() {
        by_module.entry(module).or_default().push(evidence);
    }
    let candidate = |(path, mut evidence): (&'a str, Vec<Evidence<'a>>)| {
        let files = evidence.len();
        evidence.truncate(MAX_EVIDENCE);
        Candidate { path: if path.is_empty() { "." } else { path }, files, evidence }
    };
    let mut candidates: Vec<_> = by_module.into_iter().map(candidate).collect();
    candidates.sort_by_key(|candidate| Reverse(candidate.files));
    candidates
}

fn library(project: &Project, file: &File, libraries: &str) -> Option<(u32, String)> {
    lang::imports(&project.tree, file).list.iter().find_map(|import| {
        let is_imported = |library: &&str| {
            let rest = import.specifier().strip_prefix(library);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/', ':']))
        };
        let library = libraries.split(' ').find(is_imported).filter(|_| !import.is_test_only)?;
        Some((import.span.line, format!("imports {library}")))
    })
}

fn aggregation(project: &Project, file: &File) -> Option<(u32, String)> {
    static SEARCHER: LazyLock<Option<AhoCorasick>> =
        LazyLock::new(|| AhoCorasick::new(AGGREGATIONS).ok());
    let mut text = project.tree.read(file, MAX_SOURCE_BYTES).ok()?;
    if path::extension(file.path()) == "sql" {
        text.make_ascii_uppercase();
    }
    let hit = SEARCHER.as_ref()?.find(&text)?;
    let written = text[hit.range()].trim_matches(['.', '(', ':', '"']);
    Some((Lines::new(&text).at(hit.start()), format!("aggregates with `{written}`")))
}

/// The one of `words` that stands in the file's name or its folder's.
fn word<'w>(file: &File, words: &'w str) -> Option<&'w str> {
    let names = [path::stem(file.path()), path::name(path::parent(file.path()))];
    let names = names.join("_").to_snake_case();
    names.split('_').find_map(|written| {
        words.split(' ').find(|word| written == *word || written.strip_suffix('s') == Some(word))
    })
}
