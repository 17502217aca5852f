import { wording } from "./driver/component.ts";

/** The recall tool, as a model is told of it. `parameters` is a JSON Schema. */
export const RECALL_TOOL = {
  name: "baton_recall" as const,
  description: wording.library_recall_description,
  parameters: {
    type: "object" as const,
    properties: {
      query: { type: "string" as const, description: wording.library_recall_query },
      step: { type: "integer" as const, description: wording.recall_step },
      turn: { type: "integer" as const, description: wording.recall_turn },
      page: { type: "integer" as const, description: wording.recall_page },
    },
  },
};
