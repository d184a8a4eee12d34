import { useMemo } from "react";
import type { Edge, NodeBrief, Relation } from "../api/types";
import { layoutOf, pathOf, useCanvas } from "../state/canvas";
import { useCamera } from "./camera";
import { around, bottom, LANE_WIDTH, overlap, type Rect } from "./geometry";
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

function wiresIn({ places }: Layout, nodes: Map<string, NodeBrief>, edges: Edge[]): Wire[] {
  const wires: Wire[] = [];
  for (const [id, to] of places) {
    const node = nodes.get(id) as NodeBrief;
    let parent = nodes.get(node.parent ?? "");
    while (parent?.deleted) parent = nodes.get(parent.parent ?? "");
    const from = parent && places.get(parent.id);
    if (!parent || !from || from === to) continue;
    // A return to a topic, or the step to the next row, would cross the whole map.
    const isNext = to.x > from.x && to.y <= bottom(from);
    const skipsFolded = "hidden" in from && to.x - from.x > 2 * LANE_WIDTH;
    if (node.shift && (node.shift.topic !== id || !isNext || skipsFolded)) continue;
    wires.push({ source: parent.id, target: id, span: around([from, to]) });
  }
  for (const edge of edges) {
    const [from, to] = [places.get(edge.source), places.get(edge.target)];
    if (from && to && from !== to) wires.push({ ...edge, span: around([from, to]) });
  }
  return wires;
}

/** The lines are one SVG, so that each is drawn even when the card at its far end is not. */
export function Wires() {
  const layout = useCanvas(layoutOf);
  const nodes = useCanvas((canvas) => canvas.nodes);
  const edges = useCanvas((canvas) => canvas.edges);
  const selected = useCanvas((canvas) => canvas.selected);
  const path = useCanvas(pathOf);
  const drawn = useCamera((camera) => (camera.detail === "far" ? null : camera.wired));
  const dragged = useDragged((state) => state.cards);
  const wires = useMemo(() => wiresIn(layout, nodes, edges), [layout, nodes, edges]);
  const onPath = useMemo(() => new Set(path.map((node) => node.id)), [path]);
  const near = useMemo(
    () => wires.filter(({ span }) => drawn && overlap(drawn, span)),
    [wires, drawn],
  );
  const placeOf = (id: string) => (dragged.get(id) ?? layout.places.get(id)) as Rect;
  const isMoving = ({ source, target }: Wire) => dragged.has(source) || dragged.has(target);
  const replies = (among: Wire[], current: boolean) =>
    among
      .filter(({ relation, target }) => !relation && onPath.has(target) === current)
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
      {dragged.size > 0 && (
        <svg className="wires moving" aria-hidden="true">
          {draw(wires.filter(isMoving))}
        </svg>
      )}
    </>
  );
}
