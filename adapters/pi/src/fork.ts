import type { Question } from "../../driver/component.ts";
import type { Api, Context } from "./api.ts";

/** What pi, oh-my-pi and Arcane each do in their own way. */
export interface Fork {
  readonly name: string;
  readonly api: Api;
  /** Subscribes to the events that carry this fork's handoffs. */
  listen(): void;
  /** The count at which the host would compact, if it would. */
  wall(ctx: Context, window: number): number | undefined;
  isSubagent(ctx: Context): boolean;
  askModel?(ctx: Context, question: Question): Promise<string>;
  /** Stops the run and then runs a command, where the host can do that with no keystroke. */
  interrupter?(ctx: Context): ((command: string) => void) | undefined;
}
