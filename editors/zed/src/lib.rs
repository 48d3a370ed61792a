//! Zed starts only the servers that an extension names, so this one names `wyx-client lsp`.

use zed_extension_api::{Command, Extension, LanguageServerId, Result, Worktree};

struct Wyx;

impl Extension for Wyx {
    fn new() -> Wyx {
        Wyx
    }

    fn language_server_command(
        &mut self,
        _: &LanguageServerId,
        worktree: &Worktree,
    ) -> Result<Command> {
        let command = worktree.which("wyx-client").ok_or("wyx-client is not on PATH")?;
        Ok(Command { command, args: vec!["lsp".into()], env: worktree.shell_env() })
    }
}

zed_extension_api::register_extension!(Wyx);
