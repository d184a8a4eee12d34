import { create } from "zustand";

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

export const messageOf = (error: unknown) =>
  error instanceof Error ? error.message : String(error);
