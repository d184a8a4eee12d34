import type { PhrasingContent, Root } from "mdast";
import { findAndReplace } from "mdast-util-find-and-replace";

export const CITATION = /[[【](\d{1,3}(?:[,，]\s*\d{1,3})*)[\]】]/g;

/** Turns `[2]` and `[1, 3]` into <cite> elements, for the numbers that the prompt really had. */
export const remarkCitations = (known: number[]) => (tree: Root) => {
  const cite = (_: string, list: string) => {
    const numbers = list.split(/[,，]/).map(Number);
    if (!numbers.every((number) => known.includes(number))) return false;
    return numbers.map(
      (number): PhrasingContent => ({
        type: "emphasis",
        data: { hName: "cite" },
        children: [{ type: "text", value: String(number) }],
      }),
    );
  };
  findAndReplace(tree, [CITATION, cite], { ignore: ["link"] });
};
