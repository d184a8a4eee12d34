/** The server's reasons and errors, by code. tests/phrases holds the tables to its catalogues. */

import type { Coded } from "../api/types";
import { usePrefs } from "../state/prefs";
import { fill } from ".";
import { wordFor } from "./names";
import problems from "./problems.json";
import reasons from "./reasons.json";

const CHINESE = new Map(Object.entries({ ...reasons, ...problems }));

/** The arguments that are one of the server's own words. Any other text may be a user's. */
const WORDS = ["layer", "status", "what"];

function inChinese({ code, arguments: given, text }: Coded): string {
  const template = CHINESE.get(code);
  if (!template) return text;
  const values = Object.fromEntries(
    Object.entries(given).map(([name, value]) => [name, argument(name, value)]),
  );
  const { place, quoting = "" } = values;
  return `${place ? `${place}：` : ""}${fill(template, values)}${quoting}`;
}

function argument(name: string, value: unknown): string | number {
  if (typeof value === "number") return value;
  if (typeof value === "string") return WORDS.includes(name) ? wordFor(value) : value;
  return inChinese(value as Coded);
}

/** In the reader's language, or in English if the code is unknown. */
export const translated = (coded: Coded) =>
  usePrefs.getState().language === "zh" ? inChinese(coded) : coded.text;

/** A trace's reason or note, which stands alone and so starts with a capital. */
export function reason(coded: Coded) {
  const { text } = coded;
  return translated({ ...coded, text: text.charAt(0).toUpperCase() + text.slice(1) });
}

/** The server gives an error's code and arguments beside a field that holds its English. */
export const coded = (text: string, beside?: Omit<Coded, "text">): Coded => ({
  text,
  code: beside?.code ?? "",
  arguments: beside?.arguments ?? {},
});
