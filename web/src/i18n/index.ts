import { usePrefs } from "../state/prefs";
import { zh } from "./zh";

/** English is the key, so a string with no Chinese does not compile. */
export type Phrase = keyof typeof zh;

const locale = () => (usePrefs.getState().language === "zh" ? "zh-CN" : "en");

/** Translates and fills `{names}`. In "one|many", `n` chooses the form. */
export function t(phrase: Phrase, values: Record<string, string | number> = {}): string {
  const [one = "", many = one] = (locale() === "en" ? phrase : zh[phrase]).split("|");
  return fill(values.n === 1 ? one : many, values);
}

export const fill = (template: string, values: Record<string, string | number>) =>
  template.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = values[name] ?? "";
    return typeof value === "number" ? formatNumber(value) : value;
  });

const digits = new Intl.NumberFormat("en");
export const formatNumber = (value: number) => digits.format(value);

export const formatTime = (time: string) =>
  new Date(time).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });
