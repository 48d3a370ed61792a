"""Codex, Gemini CLI, Copilot CLI and OpenCode, each against a scripted model."""

import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from mock_server import URL, Json
from other_apis import Model
from sandbox import HOSTS, Sandbox

MODULES = HOSTS / "node_modules"
MCP_SERVER = [sys.executable, str(Path(__file__).with_name("mcp_writer.py"))]

Launch = tuple[list[str], dict[str, str]]


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from strings(member)


@dataclass
class Session:
    # All the text of each request to the model.
    requests: list[str]
    # What the user saw.
    output: str


def call(name: str, arguments: Json | str) -> Json:
    return {"name": name, "input": arguments}


@dataclass
class Host:
    """One host in one project. The tool methods give the calls that its model would make."""

    name: ClassVar[str]
    project: Path
    sandbox: Sandbox

    def run(self, *script: Json | None, prompt: str = "Go ahead.", resume: bool = False) -> Session:
        model = Model(list(script))
        command, environment = self.launch(prompt, resume)
        outcome = self.sandbox.host(command, self.project, model, environment)
        output = outcome.stdout + outcome.stderr
        assert outcome.status == 0, output
        assert len(model.requests) == len(script) + 1, "a turn was forced or lost:\n" + output
        return Session(["\n".join(strings(request)) for request in model.requests], output)

    def launch(self, prompt: str, resume: bool) -> Launch:
        """Writes the user's own settings, and returns the command line and its variables."""
        raise NotImplementedError

    def save(self, path: str, content: Json | str) -> None:
        file = self.sandbox.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))

    def at(self, path: str) -> str:
        return str(self.project / path)


class Patching(Host):
    """A host whose model edits with `apply_patch`."""

    def patch(self, body: str) -> Json:
        return call("apply_patch", f"*** Begin Patch\n{body}\n*** End Patch\n")

    def edit(self, path: str, old: str, new: str) -> Json:
        added = "\n".join(f"+{line}" for line in new.splitlines())
        return self.patch(f"*** Update File: {path}\n@@\n-{old}\n{added}")

    def write(self, path: str, text: str) -> Json:
        return self.patch("\n+".join([f"*** Add File: {path}", *text.splitlines()]))


class Codex(Patching):
    name = "codex"

    def launch(self, prompt: str, resume: bool) -> Launch:
        self.save(
            ".codex/config.toml",
            f"""
            model = "gpt-5.5"
            model_provider = "mock"
            sandbox_mode = "workspace-write"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            features.plugins = false
            features.apps = false
            features.daemon_auto_start = false
            features.daemon_updates = false
            projects.{json.dumps(str(self.project))}.trust_level = "trusted"
            [model_providers.mock]
            name = "mock"
            base_url = "{URL}/v1"
            wire_api = "responses"
            env_key = "MOCK_KEY"
            [mcp_servers.files]
            command = {json.dumps(MCP_SERVER[0])}
            args = {json.dumps(MCP_SERVER[1:])}
            required = true
            default_tools_approval_mode = "approve"
            """,
        )
        program = next(MODULES.glob("@openai/codex-linux-*/vendor/*/bin/codex"))
        argv = [str(program), "exec", *(["resume", "--last"] if resume else [])]
        return [*argv, "--dangerously-bypass-hook-trust", prompt], {"MOCK_KEY": "dummy"}

    def shell(self, script: str) -> Json:
        return call("exec_command", {"cmd": script, "login": False})

    def read(self, path: str) -> Json:
        return self.shell(f"cat {path}")

    def mcp(self, path: str, text: str) -> Json:
        arguments = {"path": self.at(path), "text": text}
        return call("save", arguments) | {"extra": {"namespace": "mcp__files"}}


class Gemini(Host):
    name = "gemini"

    def launch(self, prompt: str, resume: bool) -> Launch:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "mcpServers": {"files": {"command": MCP_SERVER[0], "args": MCP_SERVER[1:]}},
        }
        self.save(".gemini/settings.json", settings)
        argv = [shutil.which("node") or "node", str(MODULES / ".bin/gemini")]
        argv += ["-m", "gemini-2.5-pro", "--approval-mode", "yolo"]
        return [*argv, *(["--resume", "latest"] if resume else []), "-p", prompt], {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def edit(self, path: str, old: str, new: str) -> Json:
        strings = {"old_string": old, "new_string": new, "instruction": "Change it."}
        return call("replace", {"file_path": path, **strings})

    def write(self, path: str, text: str) -> Json:
        return call("write_file", {"file_path": path, "content": text})

    def read(self, path: str) -> Json:
        return call("read_file", {"file_path": path})

    def shell(self, script: str) -> Json:
        return call("run_shell_command", {"command": script})

    def mcp(self, path: str, text: str) -> Json:
        return call("mcp_files_save", {"path": self.at(path), "text": text})


class Copilot(Host):
    name = "copilot"
    model: ClassVar[dict[str, str]] = {"COPILOT_MODEL": "mock"}

    def launch(self, prompt: str, resume: bool) -> Launch:
        server = {"command": MCP_SERVER[0], "args": MCP_SERVER[1:], "tools": ["*"]}
        self.save(".copilot/mcp-config.json", {"mcpServers": {"files": server}})
        program = next(MODULES.glob("@github/copilot-linux-*/copilot"))
        self.save(".copilot/config.json", {"trustedFolders": [str(self.project)]})
        argv = [str(program), "--allow-all-tools"]
        return [*argv, *(["--continue"] if resume else []), "-p", prompt], {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            # It unpacks itself there, which takes longer than a test.
            "XDG_CACHE_HOME": str(MODULES / ".cache"),
            **self.model,
        }

    def edit(self, path: str, old: str, new: str) -> Json:
        return call("edit", {"path": self.at(path), "old_str": old, "new_str": new})

    def write(self, path: str, text: str) -> Json:
        return call("create", {"path": self.at(path), "file_text": text})

    def read(self, path: str) -> Json:
        return call("view", {"path": self.at(path)})

    def shell(self, script: str) -> Json:
        return call("bash", {"command": script, "description": "Run it."})

    def mcp(self, path: str, text: str) -> Json:
        return call("files-save", {"path": self.at(path), "text": text})


class CopilotPatching(Patching, Copilot):
    model: ClassVar = {"COPILOT_MODEL": "gpt-5.4", "COPILOT_PROVIDER_WIRE_API": "responses"}


class OpenCode(Host):
    name = "opencode"
    model = "m"

    def launch(self, prompt: str, resume: bool) -> Launch:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
            "models": {self.model: {}},
        }
        settings = {
            "autoupdate": False,
            "share": "disabled",
            "model": f"mock/{self.model}",
            "enabled_providers": ["mock"],
            "provider": {"mock": provider},
            "mcp": {"files": {"type": "local", "command": MCP_SERVER}},
        }
        self.save(".config/opencode/opencode.json", settings)
        program = min(MODULES.glob("opencode-linux-*/bin/opencode"))
        argv = [str(program), "run", *(["--continue"] if resume else ["--title", "t"]), prompt]
        off = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]
        # It waits for an npm install at start-up, until the mock answers 404.
        return argv, {"npm_config_registry": URL} | {f"OPENCODE_DISABLE_{it}": "1" for it in off}

    def edit(self, path: str, old: str, new: str) -> Json:
        return call("edit", {"filePath": self.at(path), "oldString": old, "newString": new})

    def write(self, path: str, text: str) -> Json:
        return call("write", {"filePath": self.at(path), "content": text})

    def read(self, path: str) -> Json:
        return call("read", {"filePath": self.at(path)})

    def shell(self, script: str) -> Json:
        return call("bash", {"command": script, "description": "Run it."})

    def mcp(self, path: str, text: str) -> Json:
        return call("files_save", {"path": self.at(path), "text": text})


class OpenCodePatching(Patching, OpenCode):
    model = "gpt-5.4"

    def patch(self, body: str) -> Json:
        return call("apply_patch", {"patchText": super().patch(body)["input"]})
