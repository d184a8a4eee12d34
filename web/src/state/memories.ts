/** Changes to the task, facts and summary, as steps that can be undone. */

import { ApiError, api } from "../api/client";
import type { Memory, Schemas } from "../api/types";
import { onSessionChange, refresh, sessionId } from "./canvas";
import { perform, type Step } from "./history";

/**
 * Redoing a memory, or taking back its rejection, stores a new one with a new id.
 * All that stand for one memory share a line, newest last, so that other steps still find it.
 */
const lines = new Map<string, Memory[]>();

onSessionChange(() => lines.clear());

function extend(line: Memory[], memory: Memory) {
  line.push(memory);
  lines.set(memory.id, line);
}

/** Sends an edit to whatever stands for `memory` by then. It fails if that was changed elsewhere. */
function editing(memory: Memory) {
  const session = sessionId();
  const line = lines.get(memory.id) ?? [];
  extend(line, memory);
  const write = (edit: Schemas["MemoryEdit"]) => {
    const { id, version } = line.at(-1) ?? memory;
    return api.updateMemory(session, id, { ...edit, version });
  };
  return { line, write };
}

/** Deleting a new memory puts back whichever one it had superseded. */
function creation(create: () => Promise<Memory>): Step {
  const session = sessionId();
  const line: Memory[] = [];
  return {
    apply: async () => extend(line, await create()),
    revert: async () => {
      for (const id of new Set(line.map((memory) => memory.id))) {
        await api.deleteMemory(session, id).catch(ApiError.ignore(404));
      }
    },
  };
}

export function addMemory(memory: Schemas["NewMemory"]) {
  const session = sessionId();
  return perform(creation(() => api.addMemory(session, memory)));
}

export function correctMemory(memory: Memory, text: string) {
  if (text === memory.text) return;
  const { write } = editing(memory);
  return perform(creation(() => write({ text })));
}

export function acceptMemory(memory: Memory) {
  const { write } = editing(memory);
  return perform(creation(() => write({ status: "active" })));
}

export function rejectMemory(memory: Memory) {
  const { line, write } = editing(memory);
  const mark = (status: "active" | "rejected") => async () => extend(line, await write({ status }));
  // Nothing makes a memory unsure again, and undo must not make it surer than it was.
  if (memory.status !== "active") return mark("rejected")().then(refresh);
  return perform({ apply: mark("rejected"), revert: mark("active") });
}
