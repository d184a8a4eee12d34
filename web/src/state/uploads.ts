import { create } from "zustand";
import { importEvents } from "../api/streams";
import type { FileReport } from "../api/types";
import { refresh, sessionId, useCanvas } from "./canvas";
import { messageOf } from "./notices";
import { createSession, listSessions, updateSessions } from "./sessions";

export interface Upload {
  key: number;
  name: string;
  done?: number;
  total?: number | null;
  report?: FileReport;
  error?: string | null;
}

export const useUploads = create<{ uploads: Upload[] }>(() => ({ uploads: [] }));

let nextKey = 0;

const update = (key: number, change: Partial<Upload>) =>
  useUploads.setState(({ uploads }) => ({
    uploads: uploads.map((upload) => (upload.key === key ? { ...upload, ...change } : upload)),
  }));

/** One file at a time, each with its own outcome: a bad one does not hold back the rest. */
export async function upload(files: File[], knowledge?: string) {
  if (!files.length) return;
  const session = sessionId() || (await createSession()).id;
  const bases = useCanvas.getState().session?.knowledge ?? [];
  if (knowledge)
    await updateSessions([session], { knowledge: [...new Set([...bases, knowledge])] });
  const queued = files.map((file) => ({ file, key: nextKey++, name: file.name }));
  useUploads.setState(({ uploads }) => ({ uploads: [...uploads, ...queued] }));
  for (const { file, key } of queued) {
    try {
      for await (const event of importEvents(knowledge ? { knowledge } : { session }, file)) {
        if (event.type === "progress") update(key, { done: event.done, total: event.total });
        else update(key, { report: event.report, error: event.report.error });
      }
    } catch (error) {
      update(key, { error: messageOf(error) });
    }
    await Promise.all([refresh(), listSessions()]);
  }
}

export function chooseFiles(knowledge?: string) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => upload([...(input.files ?? [])], knowledge);
  input.click();
}
