import type { Question } from "../../driver/component.ts";
import type { Api, Context } from "./api.ts";
import type { Lacks } from "./needs.ts";

/** What pi, oh-my-pi and Arcane each do in their own way. */
export interface Fork {
  readonly name: string;
  readonly version?: string;
  readonly api: Api;
  /** The last event in which an extension can change a request's messages. */
  readonly lastContextEvent: string;
  /** Subscribes to the events that carry this fork's handoffs. */
  listen(): void;
  /** Finishes loading, where that takes a while. Never rejects. */
  prepare?(): Promise<void>;
  /** What is missing of this fork's own calls. */
  lacks(ctx: Context): Lacks;
  /** The count at which the host would compact, if it would. */
  wall(ctx: Context, window: number): number | undefined;
  isSubagent(ctx: Context): boolean;
  askModel?(ctx: Context, question: Question): Promise<string>;
  /** Stops the run and then runs a command, where the host can do that with no keystroke. */
  interrupter?(ctx: Context): ((command: string) => Promise<unknown>) | undefined;
}
