import { create } from "zustand";
import { refresh, useCanvas } from "./canvas";

/** A change, holding all that is needed to take it back: the server keeps nothing deleted. */
export interface Step {
  apply: () => Promise<unknown>;
  revert: () => Promise<unknown>;
}

const DEPTH = 200;

export const useHistory = create<{ done: Step[]; undone: Step[] }>(() => ({
  done: [],
  undone: [],
}));

useCanvas.subscribe((canvas, before) => {
  if (canvas.session?.id !== before.session?.id) useHistory.setState({ done: [], undone: [] });
});

let queue: Promise<unknown> = Promise.resolve();

/** Steps run in the order asked for, however fast the keys are pressed. */
function inTurn(work: () => Promise<void>): Promise<void> {
  const turn = queue.then(work).finally(refresh);
  queue = turn.catch(() => {});
  return turn;
}

export const perform = (step: Step) =>
  inTurn(async () => {
    await step.apply();
    useHistory.setState(({ done }) => ({ done: [...done, step].slice(-DEPTH), undone: [] }));
  });

/** A step that fails, because someone else has since changed its node, is let go. */
const replay = (from: "done" | "undone", to: "done" | "undone", way: keyof Step) =>
  inTurn(async () => {
    const steps = useHistory.getState()[from];
    const step = steps.at(-1);
    if (!step) return;
    useHistory.setState({ [from]: steps.slice(0, -1) });
    await step[way]();
    useHistory.setState((history) => ({ [to]: [...history[to], step] }));
  });

export const undo = () => replay("done", "undone", "revert");
export const redo = () => replay("undone", "done", "apply");

export const reversed = ({ apply, revert }: Step): Step => ({ apply: revert, revert: apply });

export const together = (steps: Step[]): Step => ({
  apply: async () => {
    for (const step of steps) await step.apply();
  },
  revert: async () => {
    for (const step of steps.toReversed()) await step.revert();
  },
});
