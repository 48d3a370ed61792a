//! The three hooks that need no memory. Each runs with and without the daemon.

use crate::support::*;

#[test]
fn boundaries_before_an_edit() {
    insta::assert_snapshot!(
        Project::example().hook(&before_edit("src/payments/refund.ts")).context()
    );
}
