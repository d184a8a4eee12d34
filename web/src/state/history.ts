import { create } from "zustand";
import { onSessionChange, refresh, sessionId } from "./canvas";

/** A change, holding all that is needed to take it back: the server keeps nothing deleted. */
export interface Step {
  apply: () => Promise<unknown>;
  revert: () => Promise<unknown>;
}

const DEPTH = 200;

const blank = (): Record<"done" | "undone", Step[]> => ({ done: [], undone: [] });

export const useHistory = create(blank);

onSessionChange(() => useHistory.setState(blank()));

let queue: Promise<unknown> = Promise.resolve();

/** Steps run in the order asked for, however fast the keys are pressed. */
async function inTurn(work: (isOpen: () => boolean) => Promise<void>): Promise<void> {
  const session = sessionId();
  const turn = queue.then(() => work(() => session === sessionId())).finally(refresh);
  queue = turn.catch(() => {});
  await turn; // The queue has silenced its failure, which must still reach the user.
}

/** A step that ends after its session was left is not kept: undo there would change it unseen. */
export const perform = (step: Step) =>
  inTurn(async (isOpen) => {
    await step.apply();
    if (!isOpen()) return;
    useHistory.setState(({ done }) => ({ done: [...done, step].slice(-DEPTH), undone: [] }));
  });

/** A step that is refused, because someone else has since changed its node, is let go. */
const replay = (from: "done" | "undone", to: "done" | "undone", way: keyof Step) =>
  inTurn(async (isOpen) => {
    const step = useHistory.getState()[from].at(-1);
    if (!step || !isOpen()) return;
    const take = () => useHistory.setState((now) => ({ [from]: now[from].slice(0, -1) }));
    await step[way]().catch((error) => {
      if (error.status >= 400 && error.status < 500 && isOpen()) take();
      throw error;
    });
    if (!isOpen()) return;
    take();
    useHistory.setState((now) => ({ [to]: [...now[to], step] }));
  });

export const undo = () => replay("done", "undone", "revert");
export const redo = () => replay("undone", "done", "apply");

export const reversed = ({ apply, revert }: Step): Step => ({ apply: revert, revert: apply });

/** All or nothing, each way: half a deletion with no step to undo it would be text lost. */
export const together = (steps: Step[]): Step => ({
  apply: () => applyAll(steps),
  revert: () => applyAll(steps.toReversed().map(reversed)),
});

async function applyAll(steps: Step[]) {
  for (const [index, step] of steps.entries()) {
    try {
      await step.apply();
    } catch (error) {
      for (const applied of steps.slice(0, index).reverse()) await applied.revert();
      throw error;
    }
  }
}
