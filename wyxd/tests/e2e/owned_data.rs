//! Owned data in files that no concept owns.

use crate::agent::Agent;
use crate::assert_has;
use crate::support::*;

const QUERY: &str = "export const all = () => db?.orders.find();\n";

#[test]
fn a_use_without_an_owner_is_told() {
    let project = Project::example();
    let agent = Agent::on(&project);
    let (_, after) = agent.write("src/utils/x.ts", QUERY);
    assert_has!(after.context(), "src/utils/x.ts:1 uses `db.orders`, which is data of Orders");
}

#[test]
fn the_guard_denies_it_but_lets_a_migration_pass() {
    let project = Project::example();
    project.write("wyx.toml", "guard = 'deny'");
    let agent = Agent::on(&project);
    assert_eq!(agent.propose("src/utils/x.ts", QUERY).decision(), "deny");
    assert_eq!(agent.propose("migrations/0002_copy.ts", QUERY).decision(), "");
}
