/** What passes between the server's half and the terminal's, which are in different processes. */

import type { Answer, Notice } from "baton-context/driver";
import { NAME } from "../names.ts";

/** A terminal says which session it shows. It is empty if it shows none. */
export interface Showing {
  processId: number;
  session: string;
}

export interface Events {
  /** The server's half has been loaded, and knows of no terminal. */
  started: object;
  gauge: { session: string; text: string };
  notice: { session: string } & Notice;
  answer: { session: string } & Answer;
}

const OBJECT = { type: "object" };

export const CHANNEL = {
  id: NAME,
  methods: { showing: { input: OBJECT, output: OBJECT } },
  events: {
    started: { schema: OBJECT },
    gauge: { schema: OBJECT },
    notice: { schema: OBJECT },
    answer: { schema: OBJECT },
  },
};
