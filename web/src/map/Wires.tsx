import { useMemo } from "react";
import type { Edge, NodeBrief, Relation } from "../api/types";
import { layoutOf, treeOf, useCanvas } from "../state/canvas";
import { useCamera } from "./camera";
import { around, bottom, LANE_WIDTH, overlap, type Rect } from "./geometry";
import type { Tree } from "./lanes";
import type { Layout } from "./layout";
import { linkRoute, replyRoute } from "./routes";
import { useDragged } from "./useCards";

/** A link, or with no relation the line from a message to its reply. */
interface Wire {
  source: string;
  target: string;
  relation?: Relation;
  span: Rect;
}

/** The line from a card or fold up to what it follows, if one is drawn. */
function replyWire({ places }: Layout, { nodes }: Tree, node: NodeBrief): Wire[] {
  let parent = nodes.get(node.parent ?? "");
  while (parent?.deleted) parent = nodes.get(parent.parent ?? "");
  const [from, to] = [places.bySeq[parent?.seq ?? -1], places.bySeq[node.seq]];
  if (!parent || !from || !to || from === to) return [];
  // A return to a topic, or the step to the next row, would cross the whole map.
  const isNext = to.x > from.x && to.y <= bottom(from);
  const skipsFolded = "hidden" in from && to.x - from.x > 2 * LANE_WIDTH;
  if (node.shift && (node.shift.topic !== node.id || !isNext || skipsFolded)) return [];
  return [{ source: parent.id, target: node.id, span: around([from, to]) }];
}

function wiresIn(layout: Layout, tree: Tree, edges: Edge[]): Wire[] {
  const wires: Wire[] = [];
  for (const { node } of layout.cards.values()) wires.push(...replyWire(layout, tree, node));
  for (const {
    hidden: [first],
  } of layout.folds)
    if (first) wires.push(...replyWire(layout, tree, first));
  for (const edge of edges) {
    const [from, to] = [layout.places.get(edge.source), layout.places.get(edge.target)];
    if (from && to && from !== to) wires.push({ ...edge, span: around([from, to]) });
  }
  return wires;
}

/** The lines are one SVG, so that each is drawn even when the card at its far end is not. */
export function Wires() {
  const layout = useCanvas(layoutOf);
  const tree = useCanvas(treeOf);
  const edges = useCanvas((canvas) => canvas.edges);
  const selected = useCanvas((canvas) => canvas.selected);
  const focus = useCanvas((canvas) => canvas.nodes.get(canvas.focus));
  const drawn = useCamera((camera) => (camera.detail === "far" ? null : camera.wired));
  const dragged = useDragged((state) => state.cards);
  const wires = useMemo(() => wiresIn(layout, tree, edges), [layout, tree, edges]);
  const isOnPath = (id: string) =>
    Boolean(focus && tree.leadsTo(tree.nodes.get(id) as NodeBrief, focus));
  const near = useMemo(
    () => wires.filter(({ span }) => drawn && overlap(drawn, span)),
    [wires, drawn],
  );
  const placeOf = (id: string) => (dragged.get(id) ?? layout.places.get(id)) as Rect;
  const isMoving = ({ source, target }: Wire) => dragged.has(source) || dragged.has(target);
  // The same cards are dragged from the first frame to the last.
  const draggedIds = [...dragged.keys()].join();
  // biome-ignore lint/correctness/useExhaustiveDependencies: their ids stand for `isMoving`
  const moving = useMemo(() => (draggedIds ? wires.filter(isMoving) : []), [wires, draggedIds]);
  const replies = (among: Wire[], current: boolean) =>
    among
      .filter(({ relation, target }) => !relation && isOnPath(target) === current)
      .map(({ source, target }) => replyRoute(placeOf(source), placeOf(target)))
      .join("");
  const draw = (among: Wire[]) => (
    <>
      <path className="reply" d={replies(among, false)} />
      <path className="reply current" d={replies(among, true)} />
      {among
        .filter(({ relation }) => relation)
        .map(({ source, target, relation }) => (
          <path
            key={`${source} ${target} ${relation}`}
            className="link"
            data-relation={relation}
            data-selected={selected.has(source) || selected.has(target)}
            d={linkRoute(placeOf(source), placeOf(target))}
          />
        ))}
    </>
  );
  return (
    <>
      <svg className="wires" aria-hidden="true">
        <marker
          id="arrow"
          viewBox="0 0 6 6"
          refX="5"
          refY="3"
          markerWidth="4.5"
          markerHeight="4.5"
          orient="auto"
        >
          <path d="M0 0L6 3L0 6z" />
        </marker>
        {draw(near.filter((wire) => !isMoving(wire)))}
      </svg>
      {/* Those that follow a drag have a layer of their own, and the rest are not repainted. */}
      {moving.length > 0 && (
        <svg className="wires moving" aria-hidden="true">
          {draw(moving)}
        </svg>
      )}
    </>
  );
}
