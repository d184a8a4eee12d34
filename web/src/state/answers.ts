import { create } from "zustand";
import { api } from "../api/client";
import { generationEvents } from "../api/streams";
import { type Coded, type Draft, type Generation, type NodeBrief, ROOT } from "../api/types";
import { coded, translated } from "../i18n/coded";
import { refresh, sessionId, setFocus, show, useCanvas } from "./canvas";
import { loadContent } from "./contents";
import { openDialog } from "./dialogs";
import { currentDraft, useDraft } from "./draft";
import { codedOf, notify } from "./notices";
import { useSessions } from "./sessions";

/** An answer on its way, or one that failed. The server writes it; the page only watches. */
export interface Answer {
  id: string;
  text: string;
  error?: Coded;
}

/** By the id of the question. */
export const useAnswers = create<Record<string, Answer | undefined>>(() => ({}));

const watched = new Set<string>();

async function watch(session: string, { id, question }: Generation) {
  if (watched.has(id)) return;
  watched.add(id);
  const update = (answer?: Answer) => useAnswers.setState({ [question]: answer });
  let text = "";
  update({ id, text });
  try {
    for await (const event of generationEvents(session, id)) {
      if (event.type === "delta") {
        text += event.text;
        update({ id, text });
        continue;
      }
      await refresh();
      const { focus, nodes } = useCanvas.getState();
      if (event.type === "error") {
        const error = coded(event.message, event);
        // The thread may have moved on to the part that arrived, where the error would not show.
        if (focus !== question) notify({ text: translated(error), failed: true });
        return update({ id, text: "", error });
      }
      if (!event.node || !nodes.has(event.node)) continue;
      if (focus === question) setFocus(event.node);
      await loadContent(event.node);
    }
    update();
  } catch (error) {
    watched.delete(id);
    update({ id, text, error: codedOf(error) });
  }
}

/** Picks up answers that began before a reload, or in another tab. */
export function followAnswers() {
  useCanvas.subscribe(({ session, generations }, before) => {
    if (!session || generations === before.generations) return;
    for (const generation of generations) watch(session.id, generation);
  });
}

/** False if nothing was asked: a request is on its way, or the user must first choose a model. */
async function begin(request: (session: string) => Promise<Generation>): Promise<boolean> {
  if (useDraft.getState().sending) return false;
  if (useSessions.getState().settings?.ready === false) {
    openDialog({ name: "settings" });
    return false;
  }
  const session = sessionId();
  useDraft.setState({ sending: true });
  try {
    const generation = await request(session);
    // The question is stored by now, so a failure here must not have it asked again.
    await refresh().catch(() => {});
    if (session !== sessionId()) return true;
    watch(session, generation);
    if (useCanvas.getState().nodes.has(generation.question)) setFocus(generation.question);
    show({ tab: "thread" });
    return true;
  } finally {
    useDraft.setState({ sending: false });
  }
}

const ask = (draft: Draft) => begin((session) => api.ask(session, draft));

/** The box empties at once, and gets its text back if nothing was stored. */
export async function send() {
  const session = sessionId();
  const draft = currentDraft();
  const { text, links, topic } = useDraft.getState();
  useDraft.setState({ text: "", links: [], topic: null });
  let sent = false;
  try {
    sent = await ask(draft);
  } finally {
    if (!sent) {
      const restored = text + (sessionStorage.getItem(session) ?? "");
      if (session === sessionId()) useDraft.setState({ text: restored, links, topic });
      else sessionStorage.setItem(session, restored);
    }
  }
}

/** Asks an edited question beside the original, with the same links. */
export function askInstead(question: NodeBrief, text: string) {
  const { edges } = useCanvas.getState();
  const links = edges.filter((edge) => edge.source === question.id).map((edge) => edge.target);
  return ask({ text, links, focus: question.parent ?? ROOT, budget: currentDraft().budget });
}

export const regenerate = (id: string) =>
  begin((session) => api.regenerate(session, id, currentDraft().budget));

export const stop = (generation: string) => api.stop(sessionId(), generation);
