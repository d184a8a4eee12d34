import type { Layer, Relation } from "../api/types";
import { type Phrase, t } from ".";

const LAYERS = {
  fixed: "Fixed",
  task: "Task",
  pins: "Pinned",
  facts: "Facts",
  linked: "Linked",
  summary: "Summary",
  window: "Window",
  recall: "Recall",
} satisfies Record<Layer, Phrase>;

const RELATIONS = {
  depends_on: "depends on",
  references: "references",
  related: "is related to",
} satisfies Record<Relation, Phrase>;

const ROLES: Record<string, Phrase> = {
  user: "User",
  assistant: "Assistant",
  system: "System",
  developer: "System",
  tool: "Tool",
  function: "Tool",
  note: "Note",
  code: "Code",
  doc: "Document",
  decision: "Decision",
};

/** Layers, a memory's statuses, and what a limit applies to. */
const WORDS = new Map<string, Phrase>(
  Object.entries<Phrase>({
    ...LAYERS,
    ended: "Ended",
    uncertain: "Unsure",
    rejected: "Rejected",
    fact: "Facts",
    correction: "Memory",
    title: "Title",
    tag: "Tag",
    tags: "Tag",
    source: "Source",
    "knowledge bases": "Knowledge bases",
  }),
);

export const layers = Object.keys(LAYERS) as Layer[];
export const relations = Object.keys(RELATIONS) as Relation[];

export const layerName = (layer: Layer) => t(LAYERS[layer]);
export const relationName = (relation: Relation) => t(RELATIONS[relation]);
export function wordFor(word: string) {
  const phrase = WORDS.get(word);
  return phrase ? t(phrase) : word;
}
export const roleName = (role: string) => (ROLES[role] ? t(ROLES[role]) : role);
