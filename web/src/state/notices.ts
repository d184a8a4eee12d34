import { create } from "zustand";
import { ApiError } from "../api/client";
import { coded, translated } from "../i18n/coded";

interface Notice {
  text: string;
  failed?: boolean;
  action?: { label: string; run: () => void };
}

export const useNotices = create<{ notices: Notice[] }>(() => ({ notices: [] }));

export const dismiss = (notice: Notice) =>
  useNotices.setState(({ notices }) => ({ notices: notices.filter((other) => other !== notice) }));

export function notify(notice: Notice) {
  useNotices.setState(({ notices }) => ({
    notices: [...notices.filter((other) => other.failed && other.text !== notice.text), notice],
  }));
  setTimeout(() => dismiss(notice), notice.failed ? 12_000 : 6000);
}

/** For an error that stays on the page, and so must follow a change of language. */
export function codedOf(error: unknown) {
  if (error instanceof ApiError) return error.coded;
  return coded(error instanceof Error ? error.message : String(error));
}

export const messageOf = (error: unknown) => translated(codedOf(error));
