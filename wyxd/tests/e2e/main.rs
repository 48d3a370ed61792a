//! Tests through the real binaries. Run them from the workspace, so that both are built.

mod agent;
mod audit;
mod check;
mod churn;
mod conversation;
mod daemon;
mod docs;
mod draft;
mod drift;
mod guard;
mod hooks;
mod hosts;
mod install;
mod installed;
mod interrupted;
mod map;
mod owned_data;
mod pages;
mod payloads;
mod scope;
mod since;
mod skills;
mod specs;
mod support;
