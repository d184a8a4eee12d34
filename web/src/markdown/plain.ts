import type { NodeBrief } from "../api/types";

const LINE_MARKS = /^ *(?:```\w*|(?:#{1,6}|>|[-*+]) +|[-:| ]*---[-:| ]*$)/gm;
/** Code, which keeps every character; bold; a link; and the ends of maths. */
const INLINE_MARKS =
  /`+([^`\n]+)`+|(?<![\w)(])\*\*(?=\S)([^*\n]+)\*\*|!?(?<!\w)\[([^\][]*)\]\([^)]*\)|\\[()[\]]|\$\$/g;

/** A preview without its Markdown marks, for cards and lists. `2**3` and `a || b` have none. */
export const plain = (preview: string) =>
  preview
    .replace(LINE_MARKS, "")
    .replace(/^ *\|(.*)/gm, (_, row: string) => row.replace(/ *\| */g, " · "))
    .replace(INLINE_MARKS, (_, code, bold, link) => code ?? bold?.replaceAll("`", "") ?? link ?? "")
    .replace(/\s+/g, " ")
    .trim();

export const nameOf = (node?: Partial<Pick<NodeBrief, "title" | "preview">>) =>
  node?.title || plain(node?.preview ?? "");
