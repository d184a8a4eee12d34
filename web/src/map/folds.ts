import { type Canvas, layoutOf, treeOf, useCanvas } from "../state/canvas";
import { type Tree, withTrunks } from "./lanes";
import type { Folding } from "./layout";

/** A session with more topics than this opens with only the current one and the latest unfolded. */
const MANY_TOPICS = 8;
const LATEST_TOPICS = 2;
const COLUMNS = 5;

export function initialFolds(tree: Tree, focus: string, before: number): Folding {
  const old = tree.topics.length > MANY_TOPICS ? tree.topics.slice(0, -LATEST_TOPICS) : [];
  const [current] = withTrunks(tree.laneOf.get(focus));
  const folded = new Set(old.filter((lane) => lane !== current).map((lane) => lane.id));

  return { folded, expanded: new Set(), before, columns: COLUMNS };
}

/** The folding under which a node has a card of its own. */
export function unfoldTo(canvas: Canvas, id: string): Folding {
  if (layoutOf(canvas).cards.has(id)) return canvas.folding;
  const lanes = withTrunks(treeOf(canvas).laneOf.get(id));
  const folded = new Set(canvas.folding.folded);
  for (const lane of lanes) folded.delete(lane.id);
  const opened = { ...canvas.folding, folded };
  if (layoutOf({ ...canvas, folding: opened }).cards.has(id)) return opened;
  return {
    ...opened,
    expanded: new Set([...opened.expanded, ...lanes.slice(-1).map((l) => l.id)]),
  };
}

const change = (update: (folding: Folding) => Partial<Folding>) =>
  useCanvas.setState(({ folding }) => ({ folding: { ...folding, ...update(folding) } }));

export const toggleLane = (id: string) =>
  change((folding) => {
    const folded = new Set(folding.folded);
    if (!folded.delete(id)) folded.add(id);
    return { folded };
  });

export const expandRuns = (lane: string) =>
  change(({ expanded }) => ({ expanded: new Set([...expanded, lane]) }));

export const foldAll = () =>
  change(() => ({
    folded: new Set(treeOf(useCanvas.getState()).topics.map((lane) => lane.id)),
    columns: COLUMNS,
  }));

/** Rows widen too, so that a long session spreads into the shape of a screen and not a ribbon. */
export function unfoldAll() {
  const { size } = useCanvas.getState().nodes;
  const columns = Math.max(COLUMNS, Math.round(Math.sqrt(size / 2)));
  change(() => ({ folded: new Set(), before: 0, columns }));
}
