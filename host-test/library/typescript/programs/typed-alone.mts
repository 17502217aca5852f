// Must pass a strict type check with no other package, and no types of Node or of a browser. It is never run.

import {
  Baton,
  FolderStore,
  type PreparedRequest,
  RECALL_TOOL,
  type Session,
  type Store,
} from "baton-context";
import { PostgresStore } from "baton-context/postgres";

interface Message {
  role: "user" | "assistant";
  content: string;
}
declare const history: Message[];

const stores: Store[] = [new FolderStore("store"), new PostgresStore("postgresql://", { table: "memory" })];
const session: Session = new Baton({ window: 200_000, store: stores[0] }).session("chat", { scope: "ada" });
const request: PreparedRequest<Message> = await session.prepare(history, { instructions: RECALL_TOOL.name });
request.messages satisfies Message[];
(await request.refused(new Error()))?.apply([1, 2], String) satisfies (number | string)[] | undefined;
(await session.recall(history, { query: "port" })) satisfies string;

// @ts-expect-error: an id is a string.
new Baton().session(7);
