import { create } from "zustand";
import { ApiError, api } from "../api/client";
import {
  type Changes,
  type Edge,
  type Generation,
  type NodeBrief,
  ROOT,
  type Session,
  type Span,
} from "../api/types";
import { initialFolds } from "../map/folds";
import { buildTree, latestUnder } from "../map/lanes";
import { type Folding, layOut } from "../map/layout";
import { coalesced, memoized, unlessSame } from "./helpers";

/** What the side panel shows. */
type View =
  | { tab: "thread" | "memory" }
  | { tab: "prompt"; answer?: string }
  | { tab: "reader"; session: string; node: string; spans?: Span[]; find?: string };

export interface Canvas {
  session: Session | null;
  nodes: Map<string, NodeBrief>;
  edges: Edge[];
  labels: Record<string, string>;
  generations: Generation[];
  /** The message that the thread ends at, and that the next one will follow. */
  focus: string;
  selected: Set<string>;
  folding: Folding;
  /** The `seq` that followed the last node when the session was opened. */
  openedAt: number;
  view: View;
  /** The session on its way. Until it is here, nothing can be done to the one still shown. */
  opening: string | null;
}

const blank = (): Canvas => ({
  session: null,
  nodes: new Map(),
  edges: [],
  labels: {},
  generations: [],
  focus: ROOT,
  selected: new Set(),
  folding: { folded: new Set(), expanded: new Set(), before: 0, columns: 1 },
  openedAt: 0,
  view: { tab: "thread" },
  opening: null,
});

export const useCanvas = create<Canvas>(blank);

const tree = memoized(buildTree);
const layout = memoized(layOut);
const path = memoized((nodes: Canvas["nodes"], focus: string) => {
  const found: NodeBrief[] = [];
  for (let node = nodes.get(focus); node; node = nodes.get(node.parent ?? ROOT)) found.push(node);
  return found.reverse();
});

export const treeOf = (canvas: Canvas) => tree(canvas.nodes, canvas.edges, canvas.openedAt);
export const layoutOf = (canvas: Canvas) => layout(treeOf(canvas), canvas.folding);
export const pathOf = (canvas: Canvas) => path(canvas.nodes, canvas.focus);

export const sessionId = () => useCanvas.getState().session?.id ?? "";
export const show = (view: View) => useCanvas.setState({ view });
export const setFocus = (focus: string) => useCanvas.setState({ focus });
export const select = (ids: Iterable<string>) => useCanvas.setState({ selected: new Set(ids) });

export const onSessionChange = (listener: (canvas: Canvas) => void) =>
  useCanvas.subscribe((canvas, before) => {
    if (canvas.session?.id !== before.session?.id) listener(canvas);
  });

/** An address that names nothing leads to the latest session. */
const leave = () => location.replace("#");

export async function openCanvas(id: string) {
  useCanvas.setState({ opening: id });
  const isWanted = () => useCanvas.getState().opening === id;
  const changes = await api.changes(id, 0).catch((error) => {
    if (!isWanted()) return;
    closeCanvas();
    if (!ApiError.is(error, 404)) throw error;
    leave();
  });
  if (!changes || !isWanted()) return;
  const openedAt = changes.nodes.reduce((next, node) => Math.max(next, node.seq + 1), 0);
  const canvas = merged({ ...blank(), openedAt }, changes);
  const focus = changes.generations[0]?.question ?? changes.session.head ?? ROOT;
  useCanvas.setState({ ...canvas, focus, folding: initialFolds(treeOf(canvas), focus, openedAt) });
}

export const closeCanvas = () => useCanvas.setState(blank());

/** Fetches whatever has changed in the open session, whoever changed it. */
export const refresh = coalesced(async () => {
  const { session } = useCanvas.getState();
  if (!session) return;
  const changes = await api.changes(session.id, session.version).catch(ApiError.ignore(404));
  const before = useCanvas.getState();
  if (before.session !== session || before.opening) return;
  if (!changes) return leave();
  const atTip = !treeOf(before).repliesTo(before.focus).length;
  const after = merged(before, changes);
  const selected = [...after.selected].filter((id) => !after.nodes.get(id)?.deleted);
  useCanvas.setState({
    ...after,
    focus: atTip ? latestUnder(treeOf(after), after.focus) : after.focus,
    selected: selected.length < after.selected.size ? new Set(selected) : after.selected,
  });
});

function merged(canvas: Canvas, changes: Changes): Canvas {
  const labels = Object.fromEntries(changes.topics.map((topic) => [topic.id, topic.label]));
  return {
    ...canvas,
    session: changes.session,
    nodes: withNodes(canvas.nodes, changes.nodes),
    edges: unlessSame(canvas.edges, changes.edges),
    labels: unlessSame(canvas.labels, labels),
    generations: changes.generations,
  };
}

/** The map stays in order of arrival, so a parent always comes before its children. */
export function withNodes(known: Canvas["nodes"], changed: NodeBrief[]) {
  if (!changed.length) return known;
  const nodes = new Map(known);
  for (const node of changed) nodes.set(node.id, node);
  return nodes;
}
