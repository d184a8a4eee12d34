import type { NodeBrief } from "../api/types";

/** A preview without its Markdown marks, for cards and lists. */
export const plain = (preview: string) =>
  preview
    .replace(/```\w*|^\s*(#{1,6}|>|[-*+])\s+|\*\*|`|\\[()[\]]|\$\$|---+|:?--:|:--/gm, "")
    .replace(/!?\[([^\][]*)\]\([^)]*\)/g, "$1")
    .replace(/\s*\|[\s|]*/g, " · ")
    .replace(/\s+/g, " ")
    .replace(/^[ ·]+/, "");

export const nameOf = (node?: Partial<Pick<NodeBrief, "title" | "preview">>) =>
  node?.title || plain(node?.preview ?? "");
