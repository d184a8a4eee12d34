import { create } from "zustand";
import { api } from "../api/client";
import { type Destination, importEvents } from "../api/streams";
import type { Coded, Excluded, Existing, FileReport, Replaced } from "../api/types";
import { coded } from "../i18n/coded";
import { refresh, sessionId, useCanvas } from "./canvas";
import { codedOf, messageOf } from "./notices";
import { contentsOf, nameOf, type Picked, type Sendable, unwantedAmong } from "./picked";
import { createSession, listSessions, updateSessions } from "./sessions";

/** What became of one file, which may be an archive of many. */
export interface Sent {
  file: Sendable;
  report?: FileReport;
  error?: Coded | null;
}

/** A file or a folder that the user gave. */
export interface Upload {
  key: number;
  name: string;
  into: Destination;
  running: boolean;
  /** From 0 to 1, once it is known. */
  done?: number;
  sent: Sent[];
  excluded: Excluded[];
  /** The ids of the replaced documents that have their earlier text again. */
  undone: string[];
  /** The user chose to leave out the files that differ from a document of the same name. */
  declined?: boolean;
  error?: Coded;
}

export const useUploads = create<{ uploads: Upload[] }>(() => ({ uploads: [] }));

let nextKey = 0;

const update = (key: number, change: Partial<Upload>) =>
  useUploads.setState(({ uploads }) => ({
    uploads: uploads.map((upload) => (upload.key === key ? { ...upload, ...change } : upload)),
  }));

/** Each item has its own outcome: a bad one does not hold back the rest. */
export async function upload(items: Picked[], knowledge?: string) {
  if (!items.length) return;
  const session = sessionId() || (await createSession()).id;
  const bases = useCanvas.getState().session?.knowledge ?? [];
  if (knowledge)
    await updateSessions([session], { knowledge: [...new Set([...bases, knowledge])] });
  const into = knowledge ? { knowledge } : { session };
  const unwanted = await unwantedAmong(items);
  const queued = items.map((item) => {
    const name = nameOf(item);
    const excluded = unwanted.filter(({ path }) => path === name);
    const running = !excluded.length;
    return { item, row: { key: nextKey++, name, into, running, sent: [], excluded, undone: [] } };
  });
  useUploads.setState(({ uploads }) => ({
    uploads: [...uploads, ...queued.map(({ row }) => row)],
  }));
  for (const { item, row } of queued) {
    if (!row.running) continue;
    await working(row, async () => {
      const { files, excluded } = await contentsOf(item);
      // A browser does not say where a file is, so only the user can tell a new version of a
      // document from another of the same name.
      update(row.key, { excluded, sent: await send(row, files, "refuse") });
    });
  }
}

export const decline = ({ key }: Upload) => update(key, { declined: true });

/** Sends again the files that differ from a document of the same name. */
export const settle = (row: Upload, existing: Existing) =>
  working(row, async () => {
    const clashing = row.sent.filter(({ report }) => report?.refused.length);
    const files = clashing.map(({ file }) => file);
    const again = await send(row, files, existing);
    const sent = row.sent.map((first) => {
      const second = again.find(({ file }) => file === first.file);
      return second ? joined(first, second) : first;
    });
    update(row.key, { sent });
  });

/** An archive's other files came in the first time, and must not count as there already. */
function joined({ file, report: first }: Sent, { report: second, error }: Sent): Sent {
  if (!first || !second) return { file, report: first, error };
  const report = {
    ...first,
    nodes: [...first.nodes, ...second.nodes],
    documents: first.documents + second.documents,
    unchanged: first.unchanged + Math.max(first.refused.length - second.documents, 0),
    replaced: second.replaced,
    refused: second.refused,
  };
  return { file, report: error ? first : report, error };
}

export const replacedBy = ({ sent, undone }: Upload): Replaced[] =>
  sent.flatMap(({ report }) => report?.replaced ?? []).filter(({ node }) => !undone.includes(node));

export const undoReplacing = (row: Upload) =>
  working(row, async () => {
    let { undone } = row;
    for (const { session, node, version } of replacedBy(row)) {
      await api.revertNode(session, node, version);
      undone = [...undone, node];
      update(row.key, { undone });
    }
  });

async function working({ key }: Upload, work: () => Promise<void>) {
  update(key, { running: true, done: undefined, error: undefined });
  await work().catch((error) => update(key, { error: codedOf(error) }));
  update(key, { running: false });
  await Promise.all([refresh(), listSessions()]);
}

async function send({ key, into }: Upload, files: Sendable[], existing: Existing) {
  const sent: Sent[] = [];
  for (const file of files) {
    const outcome: Sent = { file };
    const query = { ...into, filename: file.path, folder: file.folder, existing };
    try {
      for await (const event of importEvents(query, await file.read())) {
        if (event.type === "progress")
          update(key, { done: (sent.length + event.done / (event.total || 1)) / files.length });
        else Object.assign(outcome, { report: event.report, error: failureIn(event.report) });
      }
    } catch (error) {
      outcome.error = coded(`${file.path}: ${messageOf(error)}`);
    }
    sent.push(outcome);
  }
  return sent;
}

/** A file that was kept out on purpose has not failed. */
function failureIn(report: FileReport) {
  const { error, skipped, refused, excluded } = report;
  const failed = skipped.length || !(refused.length || excluded.length);
  return failed && error ? coded(error, report) : null;
}

export function chooseFiles(knowledge?: string) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => upload([...(input.files ?? [])], knowledge);
  input.click();
}
