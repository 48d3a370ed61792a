// @ts-check
// Written by `wyx-client install opencode`. It passes OpenCode's hooks to wyx-client, and does
// nothing where that is not installed.

import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";

/**
 * @typedef {{ context?: string, notice?: string, deny?: string }} Reply
 * @typedef {{ sessionID: string }} Call
 * @typedef {{ type: string, properties: Call & { info?: { parentID?: string } } }} SessionEvent
 * @typedef {{ message: { id: string }, parts: object[] }} Message
 * @typedef {{ output?: string, content?: object[] }} ToolResult
 * @typedef {{ tui: { showToast(options: object): Promise<unknown> } }} Client
 */

const EVENTS = ["session.created", "session.compacted", "session.idle"];

/** @param {{ client: Client, directory: string }} host */
export const Wyx = async ({ client, directory }) => {
  /** @type {Map<string, string>} The user's session, for each subagent's. */
  const mainSessions = new Map();
  /** @type {Map<string, string>} What an event brought, until a message can carry it. */
  const undelivered = new Map();

  /** @type {(hook: string, session: string, input: object, output?: object) => Reply} */
  const send = (hook, session, input, output) => {
    try {
      const mainSessionID = mainSessions.get(session);
      const { stdout } = spawnSync("wyx-client", ["hook", "--host", "opencode"], {
        input: JSON.stringify({ hook, input, output, cwd: directory, mainSessionID }),
        cwd: directory,
        encoding: "utf8",
        timeout: 5000,
        windowsHide: true,
      });
      /** @type {Reply} */
      const reply = JSON.parse(stdout || "{}");
      if (reply.notice) toast(reply.notice).catch(() => {});
      return reply;
    } catch {
      return {};
    }
  };

  /** @param {string} message */
  const toast = async (message) =>
    client.tui.showToast({ body: { message, variant: "warning", duration: 15000 } });

  /** @type {(session: string, reply: Reply) => string} */
  const contextFor = (session, reply) => {
    const texts = [undelivered.get(session), reply.context];
    undelivered.delete(session);
    return texts.filter(Boolean).join("\n\n");
  };

  return {
    /** @param {{ event: SessionEvent }} input */
    event: async (input) => {
      if (!EVENTS.includes(input.event.type)) return;
      const { sessionID, info } = input.event.properties;
      const parent = info?.parentID;
      if (parent) mainSessions.set(sessionID, mainSessions.get(parent) ?? parent);
      const { context } = send("event", sessionID, input);
      if (context) undelivered.set(sessionID, context);
    },

    /** @type {(input: Call, output: Message) => Promise<void>} */
    "chat.message": async (input, output) => {
      const { sessionID } = input;
      const text = contextFor(sessionID, send("chat.message", sessionID, input, output));
      if (!text) return;
      // Parts are sorted by id, and this one is to come after the user's.
      const id = `prt_z${randomUUID().replaceAll("-", "")}`;
      const messageID = output.message.id;
      output.parts.push({ id, sessionID, messageID, type: "text", text, synthetic: true });
    },

    /** @type {(input: Call, output: object) => Promise<void>} */
    "tool.execute.before": async (input, output) => {
      const { deny } = send("tool.execute.before", input.sessionID, input, output);
      if (deny) throw new Error(deny);
    },

    /** @type {(input: Call, output?: ToolResult) => Promise<void>} */
    "tool.execute.after": async (input, output) => {
      const text = contextFor(input.sessionID, send("tool.execute.after", input.sessionID, input));
      if (!text || !output) return;
      // An MCP tool's result is a list.
      if (Array.isArray(output.content)) output.content.push({ type: "text", text });
      else output.output = `${output.output ?? ""}\n\n${text}`;
    },
  };
};
