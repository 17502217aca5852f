export const NAME = "baton";
export const RECALL_TOOL = "baton_recall";
