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

export async function copy(text: string) {
  await navigator.clipboard.writeText(text);
  notify({ text: t("Copied") });
}
