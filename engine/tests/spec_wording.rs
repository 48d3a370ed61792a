//! The many ways in which people allow and forbid things in a spec.

mod support;

use std::fmt::Write;

use wyx_engine::spec::{Catalog, FaultKind, Kind, Part, Ruling, Spec, Status};

const PAYMENTS: &str = "src/payments/CONCEPT.md";

/// Checks each `input => expected` line, in which `⏎` stands for a line break.
fn assert_each(table: &str, read: impl Fn(&str) -> String) {
    let mut failures = String::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (input, expected) = line.rsplit_once("=>").unwrap();
        let found = read(&input.trim().replace('⏎', "\n"));
        if found != expected.trim() {
            writeln!(failures, "{line}\n    but got {found}").unwrap();
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

/// What the spec says of each concept: `Name` is declared, `!Name` banned and `?Name` unclear.
fn rulings(path: &str, text: &str) -> String {
    let (_folder, tree) = support::project(&[
        (path, text),
        ("go.mod", "module example.com/shop\n"),
        ("tsconfig.json", r#"{"compilerOptions": {"paths": {"@app/*": ["src/*"], /**/}}}"#),
        ("src/auth/CONCEPT.md", "# Auth"),
        ("src/billing/CONCEPT.md", "# Billing"),
        ("src/blocked/CONCEPT.md", "# Blocked"),
        ("src/database/CONCEPT.md", "# Database"),
        ("src/event/bus.ts", ""),
        ("src/inventory/CONCEPT.md", "# Inventory"),
        ("src/orders/CONCEPT.md", "# Orders"),
        ("src/orders/package.json", r#"{"name": "@shop/orders"}"#),
        ("src/orders/repository.ts", ""),
        ("src/server/CONCEPT.md", "# Server"),
    ]);
    let catalog = Catalog::of(&tree);
    let unclear = catalog.at(path).unwrap().faults.iter().flat_map(|fault| match &fault.kind {
        FaultKind::UnclearDependency(entry) => catalog.named_by(entry, path).concepts,
        _ => Vec::new(),
    });
    let unclear: Vec<&str> = unclear.map(|concept| &*concept.path).collect();
    let marked = catalog.of_kind(Kind::Concept).filter_map(|concept| {
        let mark = match catalog.ruling(path, concept) {
            Some(Ruling::Declared(_)) => "",
            Some(Ruling::Banned(_)) => "!",
            None if unclear.contains(&&*concept.path) => "?",
            None => return None,
        };
        Some(format!("{mark}{}", concept.name))
    });
    marked.collect::<Vec<_>>().join(" ")
}

fn dependencies(body: &str) -> String {
    rulings(PAYMENTS, &format!("# concept: Payments\n## dependencies\n{body}\n"))
}

#[test]
fn a_label_bans_what_stands_under_it() {
    let table = "
        - Orders⏎⏎Must not depend on:⏎- Inventory => !Inventory Orders
        - Orders⏎Must not depend on:⏎- Inventory => !Inventory Orders
        - Orders: totals⏎**Forbidden**⏎- Inventory => !Inventory Orders
        - Orders⏎⏎  Must not depend on:⏎  - Inventory => Orders
        - Orders⏎### Forbidden⏎- Inventory⏎- Billing: it would be a cycle => !Billing !Inventory Orders
        - Orders⏎- Not allowed:⏎  - Inventory⏎- Billing => Billing !Inventory Orders
        - Orders⏎- Not allowed:⏎- Inventory⏎- Allowed:⏎- Billing => Billing !Inventory Orders
        - Forbidden⏎  - Inventory⏎- Orders => !Inventory Orders
        - Not allowed:⏎- Inventory:⏎  - it is a cycle⏎- Billing => !Billing !Inventory
        Forbidden:⏎- Inventory⏎⏎Internal:⏎- Orders => !Inventory Orders
        Forbidden:⏎- Inventory⏎### Others⏎- Orders => !Inventory Orders
        Forbidden:⏎⏎These would make cycles:⏎- Inventory => !Inventory
        ### Forbidden⏎These may cause cycles:⏎- Inventory => !Inventory
        ### Forbidden⏎#### Storage⏎- Inventory⏎### Allowed⏎- Orders => !Inventory Orders
        ### 🚫 Off limits⏎- Inventory => !Inventory
        ### Forbidden layers⏎- Inventory => !Inventory
        ### Disallowed imports (use a sync)⏎- Inventory => !Inventory
        Payments must never import the following.⏎⏎- Inventory => !Inventory
        Don't use:⏎- Inventory => !Inventory
        Does NOT depend on:⏎1. Inventory => !Inventory
        Avoid:⏎- Inventory => !Inventory
        Stay away from:⏎- Inventory => !Inventory
        Never import these or their internals:⏎- Inventory => !Inventory
        Anything except:⏎- Inventory => !Inventory
        > **Never import:**⏎> - Inventory => !Inventory
        <details><summary>Forbidden</summary>⏎⏎- Inventory⏎⏎</details> => !Inventory
        ```⏎allowed:⏎  - Orders⏎forbidden:⏎  - Inventory⏎``` => !Inventory Orders
        - Allowed: Orders⏎- Forbidden: Inventory, Billing => !Billing !Inventory Orders
        **Must not depend on:** Inventory or Billing⏎⏎**May import:** Orders => !Billing !Inventory Orders
        - Orders⏎Forbidden: Inventory => !Inventory Orders
        - Inventory⏎### Forbidden⏎- Inventory => !Inventory
        - Orders⏎## Forbidden dependencies⏎- Inventory => !Inventory Orders
        - Orders⏎## Must not depend on⏎- [Stock](../inventory/) => !Inventory Orders
        - Orders⏎## Dependencies (forbidden)⏎- Inventory => !Inventory Orders
        Must stay independent of:⏎- Inventory => !Inventory
        Must not depend on internal modules:⏎- Inventory => !Inventory
        - Orders⏎⏎Unrelated:⏎- Inventory => ?Inventory Orders
        - Orders⏎### Violations⏎- Inventory => ?Inventory Orders
        - Orders⏎⏎Downstream:⏎- Inventory => ?Inventory Orders
        Allowed downstream:⏎- Orders => Orders
        Forbidden downstream:⏎- Inventory => !Inventory
        Any concept but Inventory. => !Inventory
        Discouraged:⏎- Inventory => ?Inventory
        Must not be imported directly:⏎- Inventory => ?Inventory
        - Orders⏎⏎Used by:⏎- Billing => Orders
        - Orders⏎### Dev dependencies⏎- Billing => Orders
        - Orders⏎- Used by: Auth, Billing => Orders
    ";
    assert_each(table, dependencies);
}

#[test]
fn a_remark_or_a_sentence_bans_what_it_names() {
    let table = "
        - Inventory: never import it => !Inventory
        - Inventory: stock levels. Do not import this module. => !Inventory
        - Inventory — forbidden => !Inventory
        - Inventory (not allowed) => !Inventory
        - Inventory: NO => !Inventory
        - Inventory: off-limits, use the sync => !Inventory
        - Inventory: forbidden by ADR-12 => !Inventory
        - Inventory: must not be imported by Payments => !Inventory
        - Inventory: never import Inventory from here => !Inventory
        - Inventory: don't use it because it makes a cycle => !Inventory
        - Inventory: no longer used => !Inventory
        - Inventory: we do not depend on it => !Inventory
        - Inventory: never call it => !Inventory
        - Inventory⏎  - never import it⏎- Orders => !Inventory Orders
        ### Inventory⏎Never import it.⏎### Orders⏎Totals. => !Inventory Orders
        - Inventory and Billing must never be imported => !Billing !Inventory
        - **Inventory** is not allowed => !Inventory
        - `Inventory` and `Billing` are off limits => !Billing !Inventory
        - [Inventory](../inventory/) must not be used => !Inventory
        - Never import Inventory or Billing => !Billing !Inventory
        - **Never** import `Inventory` from here => !Inventory
        - Not Inventory => !Inventory
        - No dependency on Inventory and Billing => !Billing !Inventory
        - Neither Inventory nor Billing => !Billing !Inventory
        Payments must not depend on Inventory,⏎Billing and Auth. => !Auth !Billing !Inventory
        Payments must not depend on⏎Inventory.⏎⏎- Orders => !Inventory Orders
        - Everything except Inventory and Billing => !Billing !Inventory
        - Orders, but not Inventory, Billing => Orders
        - Orders (totals), Inventory (forbidden) => !Inventory Orders
        - ~~Inventory~~ => !Inventory
        - Orders, ~~Inventory~~: totals => !Inventory Orders
        - <del>Inventory</del> (now a sync) => !Inventory
        - ❌ Inventory⏎- ✅ Orders => !Inventory Orders
        - Inventory ✗⏎- Orders ✔️ => !Inventory Orders
        - Inventory: 🚫 goes through a sync => !Inventory
        - :x: **Inventory**: cycles => !Inventory
        - !Inventory => !Inventory
        - Inventory: prohibited to keep the graph acyclic => !Inventory
        - Inventory: never import it to avoid a cycle => !Inventory
        - Inventory: stock goes by sync and must not be imported => !Inventory
        - Inventory: never import any of its files => !Inventory
        - Without Inventory, Billing => !Billing !Inventory
        This module is independent of Inventory and Billing. => !Billing !Inventory
        - Orders only; never Inventory => Orders
        - Inventory: zero imports => !Inventory
        - Inventory: importing it is an error => ?Inventory
        - Inventory: stock; using it is a layering violation => ?Inventory
        - Inventory: importing it violates the layering => ?Inventory
        - Inventory: would be a cycle => ?Inventory
        - Inventory: would create a circular import => ?Inventory
        - Inventory: indirectly, via the sync => ?Inventory
        - Inventory: not yet => ?Inventory
        - Inventory: avoid => ?Inventory
        - Inventory: never import it directly => ?Inventory
        - Inventory: only via a sync => ?Inventory
        - Inventory: forbidden, except for its types => ?Inventory
        - Inventory: never import it in handlers => ?Inventory
        - Inventory: depends on us => ?Inventory
        - Inventory is not ours => ?Inventory
        - [ ] Inventory⏎- [x] Orders => ?Inventory Orders
        - Inventory (tests only) =>
    ";
    assert_each(table, dependencies);
}

#[test]
fn a_table_bans_by_its_columns() {
    let table = "
        |Concept|Allowed|⏎|-|-|⏎|Orders|yes|⏎|Inventory|no| => !Inventory Orders
        |Concept|May import?|Why|⏎|-|-|-|⏎|Orders|✅|totals|⏎|Inventory|❌|cycle| => !Inventory Orders
        |Concept|Forbidden|⏎|-|-|⏎|Orders|no|⏎|Inventory|yes| => !Inventory Orders
        |Concept|Relationship|⏎|-|-|⏎|Orders|totals|⏎|Inventory|forbidden| => !Inventory Orders
        |Allowed|Forbidden|⏎|-|-|⏎|Orders|Inventory|⏎||Billing| => !Billing !Inventory Orders
        |Must not import|Why|⏎|-|-|⏎|Inventory|cycle| => !Inventory
        |Rule|Concept|⏎|-|-|⏎|allow|Orders|⏎|deny|Inventory| => !Inventory Orders
        |Concept|Why|⏎|-|-|⏎|Orders|totals|⏎|**Forbidden**||⏎|Inventory|cycle| => !Inventory Orders
        |Concept|Reads|Writes|⏎|-|-|-|⏎|Orders|yes|no| => Orders
        |Concept|For|Never|⏎|-|-|-|⏎|Orders|totals|its repository| => Orders
        |Concept|Async|⏎|-|-|⏎|Orders|no| => Orders
    ";
    assert_each(table, dependencies);
}

#[test]
fn a_ban_on_a_part_still_declares() {
    let table = "
        - Orders: never its repository => Orders
        - Orders: totals, never writes => Orders
        - Orders: error reporting⏎- Billing: billing cycle dates => Billing Orders
        - Orders: using it for error reporting⏎- Billing: indirect taxes => Billing Orders
        - Orders: breaks totals down⏎- Billing: zero balances, violations => Billing Orders
        - Orders: totals; importing its repository is an error => Orders
        - Orders: never writes, that would be a bug => Orders
        - Orders: never Inventory => Orders
        - Orders: read-only, no writes => Orders
        - Orders (read-only; must not be written to) => Orders
        - Orders: never import its repository => Orders
        - Orders: do not import from repository.ts => Orders
        - Orders: through getTotal(), never directly => Orders
        - Orders: types only, no calls => Orders
        - Orders: never call it in a loop => Orders
        - Orders: totals (allowed), writes (forbidden) => Orders
        - Orders: ✅ reads ❌ writes => Orders
        - Orders: open, blocked => Orders
        - Orders: excluded orders => Orders
        - Orders: checks that the order is not cancelled => Orders
        - Orders: uses Forbidden, never and 3 more => Orders
        - Orders, but never its repository => Orders
        - Orders⏎  - never writes⏎  - repository (forbidden) => Orders
        - Orders:⏎  - Not allowed:⏎    - writes => Orders
        - Orders⏎- Never import `orders/repository` => Orders
        - Orders⏎- Never call Orders directly => Orders
        - Orders⏎- Never call Orders.purge() => Orders
        - Orders⏎### Forbidden⏎- Orders/repository⏎- Orders: its internals => Orders
        - Orders⏎- Nothing else may be imported.⏎- Billing => Billing Orders
        Anything not listed below is forbidden.⏎⏎- Orders => Orders
        Only these, and nothing else:⏎- Orders => Orders
        No dependencies other than:⏎- Orders => Orders
        Read-only, no writes:⏎- Orders => Orders
        Never import their internals:⏎- Orders => Orders
        Allowed (no cycles):⏎- Orders => Orders
        Optional (not required):⏎- Orders => Orders
        - Orders: totals. Nothing more. => Orders
        - Orders: totals (it never calls us) => Orders
        - Orders: lookup; never imports us => Orders
        - Never import directly⏎- Orders => Orders
        Do not add to this list without review:⏎- Orders => Orders
        - Blocked: who may not pay⏎- Orders => Blocked Orders
        - Blocked⏎- Orders => Blocked Orders
    ";
    assert_each(table, dependencies);
}

#[test]
fn a_path_or_a_link_declares_only_the_concept_that_it_leads_to() {
    let table = "
        - next/server⏎- firebase/auth⏎- @clerk/auth⏎- django.contrib.auth =>
        - `@auth/core`⏎- database/sql⏎- Auth.js⏎- github.com/other/auth⏎- axum::server =>
        - @shop/orders => Orders
        - @shop/orders/repository => Orders
        - @shop/billing =>
        - @app/billing, @/auth => Auth Billing
        - example.com/shop/src/billing => Billing
        - orders/repository => Orders
        - orders.getTotal => Orders
        - src/billing, ../auth/session.ts => Auth Billing
        - [src/event/](../event/) =>
        - [Orders](../event/) =>
        - [Orders](../billing) => Billing
        - [Orders](../billing/tax.ts), [Users](/src/auth/) => Auth Billing
        - [Auth](https://clerk.com/auth) =>
        - [Auth](https://github.com/acme/shop/tree/main/src/auth) => Auth
        - [Orders](../../docs/orders.md) => Orders
    ";
    assert_each(table, dependencies);
}

#[test]
fn a_data_boundary_permits_nothing_that_it_bans() {
    let table = "
        - Orders owns the input, which is not modified. => Orders
        - Never reads Orders directly. => Orders
        - Reads Orders; never writes to Orders. => Orders
        - Reads Orders, and never reads Auth, Billing or Inventory. => Orders
        - Reads Orders. Inventory must never be read. => Orders
        - Reads Orders and does not read Inventory. => Orders
        - Reads Orders⏎⏎Must not read:⏎- Inventory => !Inventory Orders
        - Reads Orders and the users of firebase/auth. => Orders
    ";
    assert_each(table, |body| rulings("etl/PIPELINE.md", &format!("## data boundary\n{body}\n")));
}

fn parse(text: &str) -> Spec {
    Spec::parse(PAYMENTS, &format!("# concept: Payments\n{text}\n"))
}

/// The words, and a `?` if the spec has an unclear entry.
fn with_doubt<'a>(spec: &Spec, words: impl Iterator<Item = &'a str>) -> String {
    let is_unclear = spec.faults.iter().any(|it| matches!(it.kind, FaultKind::UnclearEntry(_)));
    words.chain(is_unclear.then_some("?")).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_exception_to_everything_allows_the_rest_or_is_reported() {
    let table = "
        Anything except:⏎- Inventory => open
        Anything except: - Inventory => open
        Any concept but Inventory. => open
        - Every other module except Inventory and Billing => open
        - Orders⏎- Anything except Inventory => ?
        Anything except these requires approval:⏎- Orders => ?
        Anything except the following is forbidden:⏎- Orders =>
        - Orders⏎  - everything except Refunds =>
        Forbidden:⏎- Anything except Orders =>
    ";
    assert_each(table, |body| {
        let spec = parse(&format!("## dependencies\n{body}"));
        with_doubt(&spec, spec.dependencies.is_none().then_some("open").into_iter())
    });
}

#[test]
fn internal_files_are_not_public() {
    let table = "
        - `a.ts`⏎⏎Internal:⏎- `b.ts` => a.ts
        - a.ts⏎Internal:⏎- b.ts => a.ts
        - a.ts⏎### Private⏎- b.ts⏎### Public⏎- api/ => a.ts api/c.ts api/d.ts
        - Public:⏎  - a.ts⏎- Not public:⏎  - b.ts => a.ts
        - a.ts⏎- Internal: `b.ts`, `api/c.ts` => a.ts
        - a.ts⏎- **Private:** b.ts => a.ts
        - `a.ts`⏎- Not `b.ts` => a.ts
        - `*.ts`⏎- Never import `b.ts` => a.ts
        - Not `b.ts`⏎- `*.ts` => a.ts
        - `a.ts`⏎- `b.ts` (internal) => a.ts
        - a.ts⏎- b.ts is private => a.ts
        - a.ts⏎- `b.ts`: do not import => a.ts
        - a.ts⏎- `b.ts` — implementation detail => a.ts
        - a.ts⏎- `b.ts` (for internal use only) => a.ts
        - a.ts⏎- ~~`b.ts`~~⏎- ❌ api/ => a.ts
        - a.ts, not b.ts => a.ts
        - `api/**` except `api/d.ts` => api/c.ts
        - `api/` (except `d.ts`) => api/c.ts
        - api/**, excluding d.ts => api/c.ts
        - `api/**`⏎  - except `api/d.ts` => api/c.ts
        - `api/**`⏎  - `api/d.ts` (internal) => api/c.ts
        - `api/**`⏎⏎`api/d.ts` is internal. => api/c.ts
        - Everything except `b.ts` and `api/` => a.ts
        - `a.ts`⏎⏎Internal:⏎- `**` => a.ts
        - `*.ts`⏎## Internal files⏎- b.ts => a.ts
        |File|Visibility|⏎|-|-|⏎|a.ts|public|⏎|b.ts|internal| => a.ts
        |File|Public|⏎|-|-|⏎|`a.ts`|yes|⏎|`b.ts`|no| => a.ts
        - `a.ts`⏎- `b.ts`: internal storage => a.ts ?
        - `a.ts`⏎- `b.ts` (module-private) => a.ts
        - `a.ts`⏎- `b.ts` (unexported) => a.ts
        - `a.ts`⏎- `b.ts` (tests only) => a.ts ?
        - `a.ts`⏎- `b.ts` is for this module only => a.ts ?
        - `a.ts`⏎- `b.ts`: only used in tests => a.ts ?
        - `a.ts`: the only API of this module => a.ts
        - `a.ts`: wraps the internal store, do not edit => a.ts
        - `a.ts`⏎- `b.ts` must not be imported by other modules => a.ts
        - `a.ts`⏎- `b.ts`: not part of the public API => a.ts
        - `a.ts`⏎- **b.ts** (private) => a.ts
        - `a.ts`⏎- [b.ts](b.ts): internal => a.ts
        - `a.ts`⏎- (internal) `b.ts` => a.ts
        - `a.ts`⏎⏎Do not import from outside:⏎- `b.ts` => a.ts
        - `a.ts`⏎⏎### Implementation details⏎- `b.ts` => a.ts
        - `a.ts` (public), `b.ts` (internal) => a.ts
        - `a.ts`; `b.ts` is internal => a.ts
        - All files except `b.ts` => a.ts api/c.ts api/d.ts
        - `api/**` but not `api/d.ts` => api/c.ts
        - `api/**`⏎- Except `api/d.ts` => api/c.ts
        Public: `a.ts`⏎Internal: `b.ts` => a.ts
        - `a.ts`: types only, no logic => a.ts
        - `a.ts`: re-exports, no implementation => a.ts
        - `a.ts`: the API (not the internals) => a.ts
        - `a.ts`: hides internals => a.ts
        - `a.ts`: re-exports from `b.ts`, which is internal => a.ts
        - api⏎- internal⏎- a.ts => a.ts api/c.ts api/d.ts
        - `a.ts`: not `b.ts` => a.ts
        - `a.ts` (everything else is internal) => a.ts
        Everything else is private:⏎- `a.ts` => a.ts
        - `a.ts`⏎- All other files are internal. => a.ts
    ";
    assert_each(table, |body| {
        let spec = parse(&format!("## public files\n{body}"));
        let files = ["a.ts", "b.ts", "api/c.ts", "api/d.ts"].into_iter();
        with_doubt(&spec, files.filter(|it| spec.lists_as_public(&format!("src/payments/{it}"))))
    });
}

#[test]
fn data_that_is_only_read_is_not_owned() {
    let table = "
        - `db.a`⏎⏎Does not own:⏎- `db.b` => db.a
        - `db.a`⏎- Reads but does not own:⏎  - `db.b` => db.a
        - `db.a`⏎- Reads but does not own `db.b` => db.a
        - `db.a`⏎### Reads⏎- db.b⏎### Owns⏎- db.c => db.a db.c
        - `db.a`⏎- Not `db.b` => db.a
        - `db.a`⏎- `db.b` (not owned) => db.a
        - db.a⏎- db.b is not ours => db.a
        - `db.a`⏎- `db.b`: owned by Orders => db.a
        - `db.a`⏎- `db.b` belongs to Orders => db.a
        - `db.a`⏎- ~~db.b~~ => db.a
        - `db.a`⏎- `db.b`⏎- Does not own `db.b` => db.a
        |Table|Owner|⏎|-|-|⏎|`db.a`|Payments|⏎|`db.b`|Orders| => db.a
        |Table|Owned|⏎|-|-|⏎|`db.a`|yes|⏎|`db.b`|no| => db.a
        - `db.a`⏎- `db.b` (read-only) => db.a ?
        - `db.a`⏎⏎Not owned (read-only):⏎- `db.b` => db.a
        - `db.a`⏎⏎Reads from (owned by Orders):⏎- `db.b` => db.a
        - `db.a`⏎- Reads: `db.b`, `db.c` => db.a
        - `db.a`⏎- `db.b`: reads it, but does not own it => db.a
        - `db.a`⏎### Owned by others⏎- `db.b` => db.a
        - `db.a`: no one else owns it => db.a
        - `db.a`: never touch it directly => db.a
        - `db.a`: read-only for others => db.a
        - `db.a`: each row belongs to a customer => db.a
        - `db.a`: owned by Payments, never deleted => db.a
        Others must not use:⏎- `db.a` => db.a
        Do not access:⏎- `db.a` => db.a
    ";
    assert_each(table, |body| {
        let spec = parse(&format!("## owns\n{body}"));
        with_doubt(&spec, spec.owns.iter().map(|it| &*it.text))
    });
}

#[test]
fn a_shared_section_may_say_no() {
    let table = "
        It holds no business rules, and never writes. => shared
        No need to declare it. => shared
        Yes. Connections are not shared between requests. => shared
        Not shared =>
        **Not shared.** Declare it. =>
        Payments is not shared, since it holds card data. =>
        This concept is no longer shared. =>
        false =>
        - ❌ =>
        Private. =>
        Only Orders may use it. => ?
        Shared with Orders only. => ?
    ";
    assert_each(table, |body| {
        let spec = parse(&format!("## shared\n{body}"));
        with_doubt(&spec, spec.is_shared.then_some("shared").into_iter())
    });
}

#[test]
fn a_heading_is_read_or_reported() {
    let table = "
        ## depends on => dependencies
        ## Allowed dependencies => dependencies
        ## Internal Dependencies => dependencies
        ## dependancies => dependencies
        ## Dependecies: => dependencies
        ## Uses⏎- Orders: totals => dependencies
        ## Uses⏎- A customer pays by card. =>
        ## Pubic files => public files
        ## Public API⏎- `service.ts` => public files
        ## Owned data => owns
        ## known couplngs => known coupling
        ## Forbidden dependencies => never
        ## Never import => never
        ## Dependencies and collaborators => !dependencies
        ## Dependency rules => !dependencies
        ## No dependencies => !dependencies
        ## purpose⏎Pay.⏎⏎**Dependencies**⏎- Orders => purpose !dependencies
        ## interactions⏎### dependencies => interactions !dependencies
        ## owns⏎- a⏎⏎##dependencies => owns !dependencies
        ## Public API⏎- charge(order) => !public files
        ## Private files => internal files !public files
        ## Coupling => !known coupling
        ## Tables it owns => !owns
        ## dependencies⏎## More dependencies => dependencies ~dependencies
        ## purpse => ~purpose
        ## Dependents⏎## Dependants⏎## Used by⏎## Depended on by⏎## Reverse dependencies =>
        ## Dev dependencies⏎## External dependencies⏎## Dependencies (dev)⏎## Dependency injection =>
        ## Owner⏎## Owners⏎## Owned by⏎## Does not own⏎## Not shared⏎## Non-goals⏎## Notes =>
    ";
    assert_each(table, |text| {
        let spec = parse(text);
        let read = spec.sections.iter().map(|section| section.part.heading().to_string());
        let faults = spec.faults.iter().map(|fault| match fault.kind {
            FaultKind::UnenforcedSection(part) => format!("!{}", part.heading()),
            FaultKind::UnreadHeading(part) => format!("~{}", part.heading()),
            _ => "?".into(),
        });
        read.chain(faults).collect::<Vec<_>>().join(" ")
    });
    let pipeline = Spec::parse("PIPELINE.md", "## data boundry\n");
    assert_eq!(pipeline.sections[0].part, Part::DataBoundary);
}

#[test]
fn a_known_coupling_has_a_status() {
    let table = "
        - Orders/repository: lines — reason: speed — status: keep => Keep
        - Orders: reason: keep it fast — **Status:** `Refactor` => Refactor
        - Orders (status = deferred) => Defer
        - Orders/repository (keep) => Keep
        - Orders: lines, to refactor => Refactor
        - Orders: lines⏎  status: defer => Defer
        - Orders: lines⏎  - reason: speed⏎  - status: keep => Keep
        - Orders: reads the order status — keep => Keep
        ### Keep⏎- Orders⏎### Refactor⏎- Billing => Keep Refactor
        |What|Why|Status|⏎|-|-|-|⏎|Orders|speed|keep|⏎|Billing|age|| => Keep none
        - Orders: we keep reading its rows => none
        - Orders — status: do not keep => none
        - Orders — status: keep | refactor | defer => none
        - Orders: a forbidden import, not allowed — status: refactor => Refactor
        - ~~Orders — status: keep~~ =>
        ### Resolved⏎- Orders =>
    ";
    assert_each(table, |body| {
        let spec = parse(&format!("## known coupling\n{body}"));
        let name = |status: Option<Status>| status.map_or("none".into(), |it| format!("{it:?}"));
        let entries = spec
            .couplings
            .iter()
            .filter(|entry| entry.head.starts_with("Orders") || entry.head.starts_with("Billing"));
        entries.map(|entry| name(entry.status)).collect::<Vec<_>>().join(" ")
    });
}

#[test]
fn any_mixture_of_these_words_parses() {
    let pieces = "\n|\n- |\n  - |\n### |\n\n|:|: |, |.| |(|)|`|~~|**|[a](../a/)|[|❌|✅|é|İ|—|not |never \
        |except |Orders |it |and |import |internal |a.ts|owned by |status|<s>|<summary>|/|!";
    let pieces: Vec<&str> = pieces.split('|').chain(["|", "\n|a|Never|\n|-|-|\n"]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let body: String =
            (0..random.usize(1..14)).map(|_| *random.choice(&pieces).unwrap()).collect();
        for heading in
            ["dependencies", "known coupling", "public files", "owns", "shared", "data boundary"]
        {
            let text = format!("## {heading}\n{body}");
            let spec =
                std::panic::catch_unwind(|| parse(&text)).unwrap_or_else(|_| panic!("{text:?}"));
            let mut entries = spec.dependencies.iter().flatten().chain(&spec.bans);
            assert!(entries.all(|entry| entry.text.starts_with(&entry.head)), "{text:?}");
        }
    }
}
