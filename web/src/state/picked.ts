/** What the user dropped or picked, narrowed to the files that the server wants. */

import { api } from "../api/client";
import type { Excluded } from "../api/types";

export type Picked = File | FileSystemEntry;

/** A file, with its path in the folder that it came from. */
export interface Sendable {
  path: string;
  folder: string;
  read: () => Promise<File>;
}

export interface Contents {
  files: Sendable[];
  excluded: Excluded[];
}

export const isFolder = (picked: Picked): picked is FileSystemDirectoryEntry =>
  !(picked instanceof File) && picked.isDirectory;

export const nameOf = (picked: Picked) => picked.name + (isFolder(picked) ? "/" : "");

/** Those of the picked items that the server leaves out, as it judges them together. */
export const unwantedAmong = async (items: Picked[]) =>
  (await api.chooseFiles({ paths: items.map(nameOf) })).excluded ?? [];

/** A folder is offered level by level, so one that is not wanted is never even listed. */
export async function contentsOf(picked: Picked): Promise<Contents> {
  if (!isFolder(picked)) return { files: [sendable(picked, picked.name, "")], excluded: [] };
  const contents: Contents = { files: [], excluded: [] };
  let level = [{ entry: picked, path: "" }];
  while (level.length) {
    const offered = new Map<string, FileSystemEntry>();
    for (const { entry, path } of level)
      for await (const child of childrenOf(entry)) offered.set(path + nameOf(child), child);
    const choice = await api.chooseFiles({ folder: picked.name, paths: [...offered.keys()] });
    contents.excluded = contents.excluded.concat(choice.excluded ?? []);
    level = [];
    for (const path of choice.wanted ?? []) {
      const entry = offered.get(path);
      if (entry && isFolder(entry)) level.push({ entry, path });
      else if (entry) contents.files.push(sendable(entry, path, picked.name));
    }
  }
  return contents;
}

const sendable = (picked: Picked, path: string, folder: string): Sendable => ({
  path,
  folder,
  read: async () =>
    picked instanceof File
      ? picked
      : new Promise((resolve, reject) => (picked as FileSystemFileEntry).file(resolve, reject)),
});

async function* childrenOf(folder: FileSystemDirectoryEntry) {
  const reader = folder.createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (!batch.length) return;
    yield* batch;
  }
}
