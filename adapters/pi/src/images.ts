/** The images of the open request. A summary is only text, so each request gets them in a message of their own. */

import type { ImageRequest } from "baton-context/driver";
import { type Api, type Block, type Entry, type Message, NAME, type SessionManager } from "./api.ts";
import { newestFirst } from "./entries.ts";
import { blocksOf } from "./live.ts";

const NOTE = `${NAME}-images`;

/** The data of the entry that stands before a replacement which carries images. */
interface Note {
  label: string;
  count: number;
  /** The entries of the prompts that hold them. */
  ids: string[];
}

/** Notes the last `count` images that the user attached. Returns them after the label, or nothing if there are fewer. */
export function carryImages(api: Api, session: SessionManager, { count, label }: ImageRequest): Block[] {
  const note: Note = { label, count, ids: [] };
  let found = 0;
  for (const entry of newestFirst(session)) {
    if (found >= count) break;
    const { length } = imagesIn(entry);
    if (length > 0) note.ids.unshift(entry.id);
    found += length;
  }
  if (found < count) return [];
  api.appendEntry(NOTE, note);
  return labelled(session, note, []);
}

/** The message that follows the brief of this replacement, without the images that the request holds anyway. */
export function imagesAfter(session: SessionManager, replacement: Entry, request: Message[]): Message[] {
  for (const entry of newestFirst(session, replacement)) {
    if (entry.type === "message") break;
    if (entry.type !== "custom" || entry.customType !== NOTE) continue;
    const content = labelled(session, entry.data as Note, request.flatMap(blocksOf));
    return content.length > 0 ? [{ role: "user", content, timestamp: Date.now() }] : [];
  }
  return [];
}

function labelled(session: SessionManager, { label, count, ids }: Note, present: Block[]): Block[] {
  const images = ids.flatMap((id) => imagesIn(session.getEntry(id))).slice(-count);
  const missing = images.filter(
    ({ data }) => !present.some((block) => "data" in block && block.data === data),
  );
  return missing.length > 0 ? [{ type: "text", text: label }, ...missing] : [];
}

function imagesIn(entry: Entry | undefined): Extract<Block, { type: "image" }>[] {
  if (entry?.type !== "message" || entry.message.role !== "user") return [];
  return blocksOf(entry.message).filter((block) => block.type === "image");
}
