/** A session's model, which both versions store alike. */

import type { Profile } from "baton-context/driver";

export interface ModelRef {
  providerID: string;
  id: string;
  variant?: string;
}

/** The thinking level that the user chose, if any. */
export function chosenVariant(model: ModelRef | undefined): string | undefined {
  return model?.variant === "default" ? undefined : model?.variant;
}

export function profileOf(model: ModelRef | undefined): Profile {
  return { model: model?.id, provider: model?.providerID, thinking: chosenVariant(model), extra: [] };
}
