/** The three responses that arrive a piece at a time. */

import { send } from "./client";
import type { Existing, Schemas } from "./types";

type GenerationEvent = Schemas["Delta" | "Done" | "Failed"];
type ImportEvent = Schemas["ImportProgress" | "ImportEnd"];
export type Change = Schemas["Ready" | "SessionChanged" | "SessionDeleted"];

const RECONNECT = 2000;

/** Reads JSON Lines, or server-sent events whose data is one line of JSON. */
async function* events<Event>(request: Request): AsyncGenerator<Event> {
  const { body } = await send(request);
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      const data = line.replace(/^data: ?/, "");
      if (data.startsWith("{")) yield JSON.parse(data);
    }
  }
}

export const generationEvents = (session: string, id: string) =>
  events<GenerationEvent>(new Request(`/api/sessions/${session}/generations/${id}/events`));

export type Destination = { session: string } | { knowledge: string };

export function importEvents(
  options: Destination & { filename: string; folder: string; existing: Existing },
  file: File,
) {
  const query = new URLSearchParams(options);
  const headers = { "Content-Type": "application/octet-stream" };
  const request = new Request(`/api/import?${query}`, { method: "POST", headers, body: file });
  return events<ImportEvent>(request);
}

/** A hidden tab hangs up and catches up later: a browser allows a server only six connections. */
export function followChanges(
  onChange: (change: Change) => void,
  onOffline: (offline: boolean) => void,
) {
  let source: EventSource | undefined;
  let retry = 0;
  const connect = () => {
    source?.close();
    clearTimeout(retry);
    if (document.hidden) return;
    source = new EventSource("/api/events");
    source.onopen = () => onOffline(false);
    source.onmessage = (event) => onChange(JSON.parse(event.data));
    source.onerror = () => {
      onOffline(true);
      retry = setTimeout(connect, RECONNECT);
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}
