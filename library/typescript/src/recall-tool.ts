import { wording } from "./driver/component.ts";

const { step, turn, page } = wording.recall_properties;

/** The recall tool, as a model is told of it. `parameters` is a JSON Schema. */
export const RECALL_TOOL = {
  name: "baton_recall" as const,
  description: wording.library_recall_description,
  parameters: {
    type: "object" as const,
    properties: {
      query: { type: "string" as const, description: wording.library_recall_query },
      step: { type: "integer" as const, description: step.description },
      turn: { type: "integer" as const, description: turn.description },
      page: { type: "integer" as const, description: page.description },
    },
  },
};
