//! A driver or an SDK that one place uses.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToSnakeCase;
use rustc_hash::FxHashMap;

use super::code::Code;
use super::{Proposal, few, name_in};
use crate::init::new_rule::{literal, negated};
use crate::init::{is_among, is_side_folder};
use crate::lang::PACKAGE_PREFIX;
use crate::policy::Constraint;
use crate::{path, text};

/// Packages that talk to the same thing outside the program.
struct Service {
    name: &'static str,
    /// A folder or a file with one of these words in its name is meant to wrap them.
    homes: &'static str,
    packages: &'static str,
}

const fn service(name: &'static str, homes: &'static str, packages: &'static str) -> Service {
    Service { name, homes, packages }
}

const SERVICES: [Service; 16] = [
    service(
        "database",
        "dal dao database datastore db drizzle mongo mysql persistence postgres prisma repo repos \
         repositories repository sql sqlite storage store",
        "@prisma/client better-sqlite3 drizzle-orm knex kysely mongodb mongoose mysql2 pg postgres \
         sequelize sqlite3 typeorm aiosqlite asyncpg motor peewee psycopg psycopg2 pymongo pymysql \
         sqlalchemy database/sql entgo.io/ent github.com/Masterminds/squirrel \
         github.com/go-sql-driver/mysql github.com/jackc/pgx github.com/jmoiron/sqlx \
         github.com/lib/pq github.com/mattn/go-sqlite3 github.com/pocketbase/dbx go.mongodb.org \
         gorm.io modernc.org/sqlite com.mongodb com.zaxxer.hikari java.sql org.jooq \
         org.springframework.jdbc diesel rusqlite sea_orm sqlx tokio_postgres",
    ),
    service(
        "redis",
        "cache caching redis",
        "ioredis redis github.com/go-redis github.com/gomodule/redigo github.com/redis io.lettuce \
         redis.clients",
    ),
    service(
        "search",
        "elastic elasticsearch indexer lucene search",
        "@elastic/elasticsearch algoliasearch elasticsearch meilisearch opensearchpy typesense \
         github.com/blevesearch github.com/elastic/go-elasticsearch co.elastic.clients \
         org.apache.lucene tantivy",
    ),
    service(
        "broker",
        "amqp broker bus kafka messaging mq nats pubsub queue rabbitmq",
        "amqplib kafkajs nats aiokafka confluent_kafka kafka pika github.com/IBM/sarama \
         github.com/nats-io github.com/rabbitmq github.com/segmentio/kafka-go com.rabbitmq \
         org.apache.kafka lapin rdkafka",
    ),
    service(
        "mail",
        "email emails mail mailer smtp",
        "@sendgrid/mail nodemailer postmark resend sendgrid smtplib github.com/wneessen/go-mail \
         gopkg.in/gomail.v2 net/smtp jakarta.mail javax.mail lettre",
    ),
    service(
        "payments",
        "billing braintree chargebee paddle payment payments paypal stripe subscription \
         subscriptions",
        "braintree chargebee stripe github.com/stripe com.stripe",
    ),
    service(
        "aws",
        "aws dynamodb s3 storage",
        "@aws-sdk aws-sdk boto3 botocore github.com/aws/aws-sdk-go github.com/aws/aws-sdk-go-v2 \
         com.amazonaws software.amazon.awssdk aws_sdk_s3",
    ),
    service(
        "google",
        "gcp gcs google storage",
        "@google-cloud googleapis google.cloud googleapiclient cloud.google.com/go com.google.cloud",
    ),
    service("azure", "azure storage", "@azure azure github.com/Azure com.azure"),
    service(
        "language-models",
        "ai anthropic llm llms openai",
        "@anthropic-ai/sdk anthropic openai github.com/openai github.com/sashabaranov/go-openai \
         com.openai async_openai",
    ),
    service("slack", "slack", "@slack slack_bolt slack_sdk github.com/slack-go com.slack"),
    service("sms", "sms twilio", "twilio github.com/twilio com.twilio"),
    service("firebase", "firebase", "firebase firebase-admin firebase_admin com.google.firebase"),
    service("supabase", "supabase", "@supabase supabase"),
    service(
        "oidc",
        "auth oauth oauth2 oidc sso",
        "openid-client github.com/coreos/go-oidc golang.org/x/oauth2",
    ),
    service("http-client", "api client http request", "axios ky"),
];

const MAX_HOMES: usize = 2;
const MAX_STRAYS: usize = 3;

/// For each build and service: the files that import it, with the packages.
type Users<'p> = BTreeMap<(&'p str, usize), BTreeMap<&'p str, BTreeSet<&'static str>>>;

pub fn propose(code: &Code<'_>) -> Vec<Proposal> {
    let services = SERVICES.iter().enumerate();
    let known = FxHashMap::from_iter(
        services.flat_map(|(at, it)| it.packages.split_whitespace().map(move |name| (name, at))),
    );
    let mut users = Users::new();
    for source in code.below("") {
        for specifier in &source.outside {
            let ends = specifier.match_indices(['/', '.', ':']).map(|it| it.0);
            let mut starts = ends.chain([specifier.len()]).map(|end| &specifier[..end]);
            if let Some((package, service)) = starts.find_map(|it| known.get_key_value(it)) {
                let files = users.entry((code.unit_of(path::parent(source.path)), *service));
                files.or_default().entry(source.path).or_default().insert(package);
            }
        }
    }
    // A rule on a build also holds for the builds within it.
    let is_used_within = |unit: &str, service: usize| {
        let others = users.keys().filter(|(other, at)| *at == service && *other != unit);
        others.into_iter().any(|(other, _)| path::is_inside(other, unit))
    };
    let in_product =
        users.iter().filter(|((unit, at), _)| !is_side_folder(unit) && !is_used_within(unit, *at));
    in_product
        .filter_map(|((unit, at), files)| confined(code, unit, &SERVICES[*at], files))
        .collect()
}

fn confined(
    code: &Code<'_>,
    unit: &str,
    service: &Service,
    files: &BTreeMap<&str, BTreeSet<&str>>,
) -> Option<Proposal> {
    let (mut homes, mut spared, mut strays) = (BTreeMap::new(), BTreeSet::new(), 0);
    for file in files.keys() {
        let places = || path::upwards(file).take_while(|it| it.len() > unit.len());
        let is_home = |place: &&str| {
            let words = path::stem(place).to_snake_case();
            words.split('_').any(|word| is_among(service.homes, word))
        };
        let is_aside = |place: &&str| place != file && is_side_folder(place);
        match (places().filter(is_home).last(), places().filter(is_aside).last()) {
            (Some(home), _) => *homes.entry(home).or_insert(0) += 1,
            (None, Some(folder)) => _ = spared.insert(folder),
            (None, None) => strays += 1,
        }
    }
    let inside: usize = homes.values().sum();
    let size: usize = homes.keys().map(|home| code.below(home).len().max(1)).sum();
    let is_one_place = (1..=MAX_HOMES).contains(&homes.len()) && size * 2 <= code.below(unit).len();
    // Two files that happen to have the word in their names are no place.
    let are_lone_files = homes.len() > 1 && homes.keys().all(|home| files.contains_key(home));
    if !is_one_place || are_lone_files || strays > MAX_STRAYS.min(inside / 6) {
        return None;
    }

    let packages = BTreeSet::from_iter(files.values().flatten());
    let (named, place) = (text::list(&packages, 3), text::list(homes.keys(), usize::MAX));
    let users = match homes.keys().all(|home| files.contains_key(home)) {
        true => place.clone(),
        false => format!("{} in {place}", text::count(inside, "file")),
    };
    let evidence = format!("{named}: imported by {users}, and by {} elsewhere.", few(strays));
    let taken_out = homes.keys().chain(&spared).map(|it| negated(literal(it)));
    let lists = vec![
        [literal(unit)].into_iter().chain(taken_out).collect(),
        packages.iter().map(|name| [PACKAGE_PREFIX, name].concat()).collect(),
    ];
    let name = name_in(unit, &format!("{}-in-one-place", service.name));
    let why = format!("One place knows how to talk to it. Go through {place}.");
    Some(Proposal::new(name, Constraint::Deny, lists, inside).because(why, evidence))
}
