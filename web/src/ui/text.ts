import type { KeyboardEvent } from "react";
import { t } from "../i18n";
import { notify } from "../state/notices";

/**
 * Enter, unless it only confirms an input method's candidate.
 * Safari ends the composition before the key event, and marks that event with code 229.
 */
export const isEnter = (event: KeyboardEvent) =>
  event.key === "Enter" &&
  !event.shiftKey &&
  !event.nativeEvent.isComposing &&
  event.nativeEvent.keyCode !== 229;

export const parseTags = (text: string) =>
  [...new Set(text.split(/[,，、]/).map((tag) => tag.trim().replace(/^#/, "")))].filter(Boolean);

/** A pattern that matches this very text. */
const literal = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");

/** What comes before the first match of `words`, in any letter case; the match; and the rest. */
export function splitAt(words: string, text: string): [string, string, string] {
  const match = new RegExp(literal(words), "i").exec(text);
  if (!match) return [text, "", ""];
  return [text.slice(0, match.index), match[0], text.slice(match.index + match[0].length)];
}

export async function copy(text: string) {
  await navigator.clipboard.writeText(text);
  notify({ text: t("Copied") });
}
