/** How Baton's words appear, in either version. */

import { type Answer, type Notice, type NoticeKind, wording } from "baton-context/driver";

export interface Toast {
  message: string;
  variant: "info" | "success" | "warning" | "error";
  duration: number;
}

const TOAST_MS = { least: 5_000, perCharacter: 50, most: 30_000 };
const VARIANTS: Partial<Record<NoticeKind, Toast["variant"]>> = {
  finished: "success",
  warning: "warning",
  failed: "error",
};

export function noticeToast({ kind, text }: Notice): Toast {
  const duration = Math.min(TOAST_MS.least + text.length * TOAST_MS.perCharacter, TOAST_MS.most);
  return { message: text, variant: VARIANTS[kind] ?? "info", duration };
}

export function answerToast({ text, failed }: Answer): Toast {
  return noticeToast({ kind: failed ? "failed" : "info", text });
}

/** The text of a tool's result. Both versions mark a call as failed only if the tool throws. */
export function toolResult({ text, failed }: Answer): string {
  if (failed) throw new Error(text);
  return text;
}

/** Empty if the status is. */
export function gaugeText(status: string): string {
  return status && wording.gauge.replace("{text}", () => status);
}
