//! What the name of a folder says of the code in it.

/// Frameworks give these a meaning within an application's own source.
const HIDDEN_SOURCE_FOLDERS: [&str; 3] = [".client", ".server", ".well-known"];

/// These hold a tool's settings, scripts or output, even where they are committed.
const TOOL_FOLDERS: &str = "
    .agents .angular .astro .aws-sam .azure .buildkite .bundle .cache .cargo .changeset .ci
    .circleci .claude .claude-plugin .codex .config .continue .cursor .dagger .dart_tool
    .devcontainer .direnv .docusaurus .eggs .expo .forgejo .gemini .gitea .githooks .github .gitlab
    .gradle .hg .history .husky .idea .ipynb_checkpoints .jj .kiro .ladle .meteor .mvn .netlify
    .next .nox .nuxt .nx .opencode .output .pixi .pnpm .pnpm-store .react-router .rnstorybook
    .serverless .sst .storybook .svelte-kit .svn .teamcity .terraform .tox .turbo .venv .vercel
    .vinxi .vite .vitepress .vs .vscode .vuepress .windsurf .worktrees .wrangler .yalc .yarn .zed";

pub(super) fn belongs_to_tool(name: &str) -> bool {
    let is_hidden_tool = || {
        name.ends_with("_cache")
            || name.ends_with("-cache")
            || TOOL_FOLDERS.split_ascii_whitespace().any(|tool| tool == name)
    };
    matches!(name, "node_modules" | "__pycache__") || name.starts_with('.') && is_hidden_tool()
}

/// Whether the folder may belong to a tool that is on no list.
pub(super) fn may_belong_to_tool(name: &str) -> bool {
    name.starts_with('.') && !HIDDEN_SOURCE_FOLDERS.contains(&name)
}
