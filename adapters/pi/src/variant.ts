import type { Lacks, Question } from "baton-context/driver";
import type { Api, Context } from "./api.ts";

/** Stops the run, and then runs a command. */
export type Interrupt = (command: string) => Promise<unknown>;

/** What pi, oh-my-pi and Arcane each do in their own way. */
export interface Variant {
  readonly name: string;
  readonly version?: string;
  readonly api: Api;
  /** The last event in which an extension can change a request's messages. */
  readonly lastContextEvent: string;
  /** Subscribes to the events that carry this variant's handoffs. */
  listen(): void;
  /** Finishes loading, where that takes a while. Never rejects. */
  prepare?(): Promise<void>;
  /** What is missing of this variant's own calls. */
  lacks(ctx: Context): Lacks;
  /** The count at which the host would compact, if it would. */
  wall(ctx: Context, window: number): number | undefined;
  isSubagent(ctx: Context): boolean;
  askModel?(ctx: Context, question: Question): Promise<string>;
  /** Undefined where the host cannot do that without a keystroke. */
  interrupter?(ctx: Context): Interrupt | undefined;
}
