import { create } from "zustand";
import { ApiError, api } from "../api/client";
import type { Coded, Context, Layer, Prompt, Trace } from "../api/types";
import { onSessionChange, sessionId, useCanvas } from "./canvas";
import { previewDraft, useDraft } from "./draft";
import { coalesced, memoized } from "./helpers";
import { codedOf } from "./notices";
import { useSessions } from "./sessions";

/** The pause in typing after which the prompt is assembled, in milliseconds. */
const PAUSE = 30;

interface Preview {
  /** What the draft would send. */
  context: Context | null;
  /** The same draft at the usual budget, while a smaller one is chosen. */
  usual: Trace | null;
  error: Coded | null;
  /** What the answer under inspection was sent, or false if no prompt was recorded. */
  past: Prompt | false | null;
}

const blank: Preview = { context: null, usual: null, error: null, past: null };

export const usePreview = create<Preview>(() => blank);

export type Light = Layer | "dropped";

const lights = memoized((trace: Trace | undefined, usual: Trace | null) => {
  const found = new Map<string, Light>();
  for (const item of usual?.items ?? []) {
    if (item.included && item.node) found.set(item.node, "dropped");
  }
  for (const item of trace?.items ?? []) {
    if (item.included && item.node) found.set(item.node, item.layer as Layer);
  }
  return found;
});

/** The colour of each node that is sent, or that the smaller budget has pushed out. */
export const lightsOf = ({ context, usual, past }: Preview) =>
  past ? lights(past.trace, null) : lights(context?.trace, usual);

const dropped = memoized((trace: Trace | undefined, usual: Trace | null) => {
  const kept = new Set(trace?.items.filter((item) => item.included).map((item) => item.node));
  return usual?.items.filter((item) => item.included && !kept.has(item.node)) ?? [];
});

/** What the usual budget would send and the chosen one would not. */
export const droppedOf = ({ context, usual }: Preview) => dropped(context?.trace, usual);

const assemble = coalesced(async () => {
  const session = sessionId();
  if (!session) return;
  const draft = previewDraft();
  const budget = useDraft.getState().tour?.budget ?? useSessions.getState().settings?.budget;
  const lowered = draft.budget && budget && draft.budget < budget;
  const outcome = await Promise.all([
    api.context(session, draft),
    lowered ? api.context(session, { ...draft, budget }) : null,
  ]).then(
    ([context, usual]) => ({ context, usual: usual?.trace ?? null, error: null }),
    (error) => ({ context: null, usual: null, error: codedOf(error) }),
  );
  if (session === sessionId()) usePreview.setState(outcome);
});

const inspectedAnswer = ({ view } = useCanvas.getState()) =>
  view.tab === "prompt" ? view.answer : undefined;

async function fetchPast(answer: string) {
  const prompt = await api.prompt(sessionId(), answer).catch(ApiError.ignore(404));
  if (inspectedAnswer() === answer) usePreview.setState({ past: prompt ?? false });
}

/** Keeps the preview in step with the draft, the focus and the session. */
export function followDraft() {
  let timer = 0;
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(assemble, PAUSE);
  };
  useDraft.subscribe(soon);
  useSessions.subscribe((state, before) => state.settings !== before.settings && soon());
  onSessionChange(() => usePreview.setState(blank));
  useCanvas.subscribe((canvas, before) => {
    const written = canvas.session?.version !== before.session?.version;
    if (written || canvas.focus !== before.focus) soon();
    const answer = inspectedAnswer(canvas);
    const turned = answer !== inspectedAnswer(before);
    if (turned) usePreview.setState({ past: null });
    if (answer && (turned || written)) fetchPast(answer);
  });
}
