import { create } from "zustand";
import { api } from "../api/client";
import type { Draft } from "../api/types";
import { type Canvas, onSessionChange, sessionId, useCanvas } from "./canvas";
import { usePrefs } from "./prefs";

/** What an example session suggests trying, from the metadata of its first note. */
interface Tour {
  budget: number;
  questions: string[];
}

interface DraftState {
  text: string;
  links: string[];
  /** "new", or the id of a topic to go back to. */
  topic: string | null;
  /** Undefined leaves it to the server. */
  budget: number | undefined;
  tour: Tour | null;
  sending: boolean;
}

const blank: DraftState = {
  text: "",
  links: [],
  topic: null,
  budget: undefined,
  tour: null,
  sending: false,
};

export const useDraft = create<DraftState>(() => blank);

/** The one description of the next message: the preview and the real request both use it. */
export function currentDraft(): Draft {
  const { text, links, topic, budget, tour } = useDraft.getState();
  const { focus, nodes } = useCanvas.getState();
  const present = links.filter((id) => !nodes.get(id)?.deleted);
  return { text, focus, links: present, topic, budget: budget ?? tour?.budget };
}

/** With nothing typed, a stand-in shows what any next message would carry. */
export function previewDraft(): Draft {
  const draft = currentDraft();
  return draft.text?.trim() ? draft : { ...draft, text: "…" };
}

export const focusComposer = () => document.getElementById("composer")?.focus();

export function attach(ids: string[]) {
  useDraft.setState(({ links }) => ({ links: [...new Set([...links, ...ids])] }));
  focusComposer();
}

export function setBudget(budget: number | undefined) {
  useDraft.setState({ budget });
  usePrefs.setState(({ budgets }) => ({ budgets: { ...budgets, [sessionId()]: budget } }));
}

/** Each session keeps its unsent text for as long as the tab lives, through reloads too. */
export function followSession() {
  onSessionChange((canvas) => {
    const text = sessionStorage.getItem(sessionId()) ?? "";
    useDraft.setState({ ...blank, text, budget: usePrefs.getState().budgets[sessionId()] });
    loadTour(canvas);
  });
  useDraft.subscribe(({ text }) => sessionStorage.setItem(sessionId(), text));
}

async function loadTour({ session, nodes }: Canvas) {
  const [first] = nodes.values();
  if (!first || first.deleted || !session?.name.startsWith("example-")) return;
  const { metadata } = await api.node(session.id, first.id);
  if (sessionId() !== session.id) return;
  useDraft.setState({ tour: (metadata.tour as Tour | undefined) ?? null });
}
