import { create } from "zustand";
import { persist } from "zustand/middleware";

interface Prefs {
  language: "en" | "zh";
  theme: "system" | "light" | "dark";
  sidebar: boolean;
  panelWidth: number | null;
  /** The budget chosen for each session, where one was. */
  budgets: Record<string, number | undefined>;
}

export const usePrefs = create<Prefs>()(
  persist(
    (): Prefs => ({
      language: navigator.language.startsWith("zh") ? "zh" : "en",
      theme: "system",
      sidebar: window.innerWidth >= 1500,
      panelWidth: null,
      budgets: {},
    }),
    { name: "moorline" },
  ),
);
