/** One session of OpenCode 1 or Kilo, as the driver sees it: its facts, and the effects that work at any moment. */

import type { Description, Host } from "baton-context/driver";
import { gaugeText, noticeToast } from "../display.ts";
import { RECALL_TOOL } from "../names.ts";
import { profileOf } from "../profile.ts";
import { realTitle } from "../title.ts";
import { contextHandlers } from "./handlers.ts";
import type { Instance } from "./instance.ts";
import { storedContext } from "./overlay.ts";
import { type Gauge, isHeadless, isInTerminal } from "./screen.ts";
import { TranscriptReader } from "./transcript.ts";

export function hostOf(instance: Instance, session: string): Host {
  const { backend, claimed, gauges, machine } = instance;
  const transcript = new TranscriptReader(backend, session);
  return {
    ...contextHandlers(instance, session, () => storedContext(backend, session)),
    machine,
    folder: async () => (await backend.session(session)).directory,
    describe: () => describe(instance, session),
    readTranscript: (span) => transcript.read(span),
    notify: (notice) => (isHeadless ? console.error(notice.text) : backend.toast(noticeToast(notice))),
    showStatus: gauges && ((text) => gauges.postMessage({ session, text: gaugeText(text) } satisfies Gauge)),
    claimCompaction: ({ isClaimed }) => (isClaimed ? claimed.add(session) : claimed.delete(session)),
  };
}

async function describe({ backend, trigger }: Instance, session: string): Promise<Description> {
  const info = await backend.session(session);
  return {
    name: isKilo() ? "kilo" : "opencode",
    version: await backend.version(),
    lacks: { handoff: backend.canSaveParts ? [] : ["client._client.patch"] },
    audience: info.parentID ? "subagent" : isInTerminal ? "interactive" : "script",
    title: realTitle(info.title),
    transcript: { name: `opencode:${info.id}`, byRow: true },
    profile: profileOf(info.model),
    reading: trigger.limits(await backend.limit(info)),
    recallTool: RECALL_TOOL,
  };
}

/** Kilo puts its process's id there as it starts. An OpenCode in its shell inherits the variable, but not the id. */
function isKilo(): boolean {
  return process.env.KILO_PID === String(process.pid);
}
