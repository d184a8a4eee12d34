import { useMemo } from "react";
import type { NodeBrief } from "../api/types";
import { layoutOf, pathOf, useCanvas } from "../state/canvas";
import { useCamera } from "./camera";
import { around, bottom, LANE_WIDTH, overlap, type Rect } from "./geometry";
import type { Layout } from "./layout";
import { linkRoute, replyRoute } from "./routes";
import { useDragged } from "./useCards";

interface Reply {
  from: string;
  to: string;
  span: Rect;
}

function repliesIn({ places }: Layout, nodes: Map<string, NodeBrief>): Reply[] {
  const replies: Reply[] = [];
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
    replies.push({ from: parent.id, to: id, span: around([from, to]) });
  }
  return replies;
}

/** All the lines in one SVG, so that a line is drawn even when the card at its far end is not. */
export function Wires() {
  const layout = useCanvas(layoutOf);
  const nodes = useCanvas((canvas) => canvas.nodes);
  const edges = useCanvas((canvas) => canvas.edges);
  const selected = useCanvas((canvas) => canvas.selected);
  const path = useCanvas(pathOf);
  const drawn = useCamera((camera) => (camera.detail === "far" ? null : camera.drawn));
  const dragged = useDragged((state) => state.cards);
  const onPath = useMemo(() => new Set(path.map((node) => node.id)), [path]);
  const replies = useMemo(() => repliesIn(layout, nodes), [layout, nodes]);
  const near = useMemo(
    () => replies.filter(({ span }) => drawn && overlap(drawn, span)),
    [replies, drawn],
  );
  if (!drawn) return null;
  const placeOf = (id: string) => dragged.get(id) ?? layout.places.get(id);
  const draw = (current: boolean) =>
    near
      .filter(({ to }) => onPath.has(to) === current)
      .map(({ from, to }) => replyRoute(placeOf(from) as Rect, placeOf(to) as Rect))
      .join("");
  return (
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
      <path className="reply" d={draw(false)} />
      <path className="reply current" d={draw(true)} />
      {edges.map(({ source, target, relation }) => {
        const [from, to] = [placeOf(source), placeOf(target)];
        if (!from || !to || from === to || !overlap(drawn, around([from, to]))) return null;
        return (
          <path
            key={`${source} ${target} ${relation}`}
            className="link"
            data-relation={relation}
            data-selected={selected.has(source) || selected.has(target)}
            d={linkRoute(from, to)}
          />
        );
      })}
    </svg>
  );
}
