/** One session of OpenCode 2, as the driver sees it: its facts, and the effects that work at any moment. */

import { setTimeout as sleep } from "node:timers/promises";
import { type Description, type Host, type Notice, type Question, wording } from "baton-context/driver";
import { nodeMachine } from "baton-context/driver/node";
import { gaugeText } from "../display.ts";
import { NAME, RECALL_TOOL } from "../names.ts";
import { type ModelRef, profileOf } from "../profile.ts";
import { realTitle } from "../title.ts";
import type { SessionInfo, SessionMarks } from "./api.ts";
import { batonVariables, type Variables } from "./callers.ts";
import type { Instance } from "./instance.ts";
import { Transcript } from "./transcript.ts";

export class SessionHost {
  readonly #instance: Instance;
  readonly #id: string;
  #hasWarned = false;
  /** The model of the latest request. A session names one only if the user has chosen it. */
  model?: ModelRef;
  /** Whether the guest would hand off at the host's trigger. */
  isClaimed = false;
  /** The question of the side request that is under way. */
  question?: string;

  constructor(instance: Instance, id: string) {
    this.#instance = instance;
    this.#id = id;
  }

  with(variables: Variables): Host {
    const [{ context, terminals }, session] = [this.#instance, this.#id];
    return {
      machine: nodeMachine(variables),
      folder: () => context.location.directory,
      describe: () => this.#describe(),
      readTranscript: async (span) => (await this.transcript())?.read(span),
      // Only a hook is given the context. Elsewhere Baton can only ask for a compaction, and reads it then.
      liveSteps: () => [],
      notify: (notice) => this.notify(notice),
      showStatus: (text) => terminals.send("gauge", { session, text: gaugeText(text) }),
      askModel: (question) => this.#ask(question),
      claimCompaction: ({ isClaimed }) => {
        this.isClaimed = isClaimed;
      },
    };
  }

  info(): Promise<SessionInfo> {
    return this.#instance.context.session.get({ sessionID: this.#id });
  }

  async transcript(): Promise<Transcript | undefined> {
    const { history } = this.#instance;
    return history && new Transcript(history, await this.info());
  }

  async marks(): Promise<SessionMarks> {
    return (await this.info()).metadata?.baton ?? {};
  }

  async setMarks(changes: SessionMarks): Promise<void> {
    const { metadata } = await this.info();
    const baton = { ...metadata?.baton, ...changes };
    await this.#instance.context.session.update({ sessionID: this.#id, metadata: { ...metadata, baton } });
  }

  /**
   * Those of the latest command that opened the session. A service that restarts forgets them, and goes on with its
   * unfinished turns, so they are noted on the session. A session that no command has opened has the server's own.
   */
  async callersVariables(): Promise<Variables> {
    const { callers, isService, terminals } = this.#instance;
    const own = batonVariables(process.env);
    if (!isService) return own;
    try {
      const [sent, { variables: noted }] = await Promise.all([callers.variablesOf(this.#id), this.marks()]);
      if (sent && JSON.stringify(sent) !== JSON.stringify(noted)) await this.setMarks({ variables: sent });
      return sent ?? noted ?? own;
    } catch (error) {
      console.error(`${NAME}:`, error);
      if (!this.#hasWarned) await this.notify({ kind: "warning", text: wording.unknown_caller });
      this.#hasWarned ||= terminals.isShowing(this.#id);
      return { ...own, BATON_REMEMBER: "off" };
    }
  }

  /** It is sent in any case, since a terminal that has just opened the session may not have said so yet. */
  async notify(notice: Notice): Promise<void> {
    const { terminals } = this.#instance;
    if (!terminals.isShowing(this.#id)) console.error(notice.text);
    await terminals.send("notice", { session: this.#id, ...notice });
  }

  async #describe(): Promise<Description> {
    const { context, history, limits, terminals } = this.#instance;
    const info = await this.info();
    const model = info.model ?? this.model ?? (await this.transcript())?.latest("assistant")?.message.model;
    const audience = terminals.isShowing(info.id) ? "interactive" : "script";
    return {
      name: "opencode",
      version: context.app.version,
      lacks: { handoff: history ? [] : ["the table session_message"] },
      audience: info.parentID ? "subagent" : audience,
      title: realTitle(info.title),
      // A session that version 1 began keeps its id, but its positions are not this version's.
      transcript: { name: `opencode-2:${info.id}`, byRow: true },
      profile: profileOf(model),
      reading: await limits.of(model),
      recallTool: RECALL_TOOL,
    };
  }

  async #ask({ prompt, timeoutMs }: Question): Promise<string> {
    const timer = new AbortController();
    const timeOut = async (): Promise<never> => {
      await sleep(timeoutMs, undefined, { signal: timer.signal });
      throw new Error("the model did not answer in time");
    };
    this.question = prompt;
    try {
      const asked = this.#instance.context.session.generate({ sessionID: this.#id, prompt });
      return (await Promise.race([asked, timeOut()])).text;
    } finally {
      this.question = undefined;
      timer.abort();
    }
  }
}
