/** What Claude Code tells a mod only in passing, kept for when the guest asks. */

import type { Summary } from "./summary.ts";

interface Live {
  inTerminal: boolean;
  title?: string;
  /** The main conversation's running turn. */
  turn?: {
    id: string;
    over: PromiseWithResolvers<void>;
    /** Its latest request got no reply. */
    wasRefused: boolean;
  };
  turnsStarted: number;
  /** The user typed during this turn, and the model has not been sent it yet. */
  hasUnseenPrompt: boolean;
  /** The model was asked something since the transcript file was last found up to date. */
  mayHaveUnwrittenRows: boolean;
  /** The last turn ended in an error, which the host stores as though the agent had said it. */
  hasFailed: boolean;
  /** Since the last turn began, the user has rewound, or has stopped it, which may take its prompt back. */
  mayBeRewound: boolean;
  /** The session that Baton itself is ending, to open its successor. */
  swappedSession?: string;
  /** The sessions whose next compaction Baton would answer. */
  claimed: Set<string>;
  /** Resolves once the host has registered the recall tool. */
  recallTool?: Promise<unknown>;
  /** The host has refused to register it. */
  lacksRecallTool: boolean;
  hasHeardARequest: boolean;
  /** False once the model has replied although the mod heard no request. */
  canAnswerSummaries: boolean;
  /** The latest brief that was offered as a summary. The host stores its row after the hook returns. */
  summary?: Summary;
}

export const live: Live = {
  inTerminal: false,
  turnsStarted: 0,
  hasUnseenPrompt: false,
  mayHaveUnwrittenRows: false,
  hasFailed: false,
  mayBeRewound: false,
  claimed: new Set(),
  lacksRecallTool: false,
  hasHeardARequest: false,
  canAnswerSummaries: true,
};
