import { usePrefs } from "../state/prefs";
import { literal } from "../ui/text";
import table from "./reasons.json";

/**
 * The engine's phrases as its source spells them, tried in order. tests/browser/test_reasons.py
 * keeps the two in step. What fills a `{}` is translated in turn; `{=}` keeps it as it is.
 */
const PHRASES = Object.entries(table).map(([english, chinese]) => ({
  pattern: new RegExp(`^${english.split("{}").map(literal).join("(.*)")}$`, "s"),
  chinese,
}));

function inChinese(english: string): string {
  for (const { pattern, chinese } of PHRASES) {
    const parts = pattern.exec(english)?.slice(1);
    if (!parts) continue;
    return chinese.replace(/\{=?\}/g, (hole) => {
      const part = parts.shift() ?? "";
      return hole === "{}" ? inChinese(part) : part;
    });
  }
  return english;
}

/** A trace's reason or note in the reader's language. */
export const reason = (english: string) =>
  usePrefs.getState().language === "zh"
    ? inChinese(english)
    : english.replace(/^./, (letter) => letter.toUpperCase());
