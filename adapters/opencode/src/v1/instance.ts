/** What the sessions of one working folder share. */

import { Guest } from "baton-context/driver";
import { nodeMachine } from "baton-context/driver/node";
import type { Client } from "./api.ts";
import { Backend } from "./backend.ts";
import { gaugeChannel, isInTerminal } from "./screen.ts";
import { SideRequests } from "./side-request.ts";
import { Trigger } from "./trigger.ts";

export class Instance {
  readonly backend: Backend;
  readonly sideRequests: SideRequests;
  readonly machine = nodeMachine();
  readonly guest = new Guest();
  readonly trigger = new Trigger();
  readonly gauges = isInTerminal ? gaugeChannel() : undefined;
  /** The sessions that are in a run, subagents too. */
  readonly busy = new Set<string>();
  /** The sessions that the guest would hand off if they reached the host's trigger. */
  readonly claimed = new Set<string>();

  constructor(client: Client) {
    this.backend = new Backend(client);
    this.sideRequests = new SideRequests(this.backend);
    this.guest.preload(this.machine);
  }
}
