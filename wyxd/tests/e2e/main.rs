//! Tests through the real binaries. Run them from the workspace, so that both are built.

mod advice;
mod agent;
mod agreement;
mod audit;
mod baseline;
mod causes;
mod check;
mod churn;
mod conversation;
mod coverage;
#[cfg(unix)]
mod daemon;
#[cfg(debug_assertions)]
mod disorder;
mod docs;
mod draft;
mod draft_later;
mod draft_write;
mod drift;
mod guard;
mod hooks;
mod hosts;
mod init;
mod init_details;
mod init_peers;
mod install;
mod installed;
#[cfg(unix)]
mod interrupted;
mod loosened;
mod lsp;
#[cfg(unix)]
mod map;
mod map_formats;
mod modules;
mod nested;
mod old_breaches;
mod owned_data;
mod pages;
mod payloads;
mod played;
mod project_rules;
mod resolve;
mod review;
mod rule_sections;
mod scope;
mod shells;
mod since;
mod skills;
mod specs;
mod support;
mod systems;
mod unseen;
mod why;
