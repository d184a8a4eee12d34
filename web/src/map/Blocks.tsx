import { layoutOf, useCanvas } from "../state/canvas";
import { type Light, lightsOf, usePreview } from "../state/preview";
import { useCamera } from "./camera";
import { outline, overlap, type Rect } from "./geometry";
import { append } from "./lanes";
import type { Layout } from "./layout";

/** From afar, thousands of cards are a handful of paths. */
export function Blocks() {
  const layout = useCanvas(layoutOf);
  const drawn = useCamera((camera) => (camera.detail === "far" ? camera.drawn : null));
  if (!drawn) return null;
  const isDrawn = (rect: Rect) => overlap(drawn, rect);
  const cards = [...layout.cards.values()].filter(isDrawn);
  const questions = cards.filter((card) => card.node.role === "user");
  const others = cards.filter((card) => card.node.role !== "user");
  return (
    <svg className="blocks" aria-hidden="true">
      <path className="questions" d={outline(questions)} />
      <path d={outline([...others, ...layout.folds.filter((fold) => !fold.whole)])} />
      <LitBlocks layout={layout} />
    </svg>
  );
}

export function LitBlocks({ layout }: { layout: Layout }) {
  const lit = new Map<Light, Rect[]>();
  const lights = usePreview(lightsOf);
  for (const [id, light] of lights) {
    const place = layout.places.get(id);
    if (place && light !== "dropped") append(lit, light, place);
  }
  return [...lit].map(([layer, rects]) => (
    <path key={layer} className="lit" data-layer={layer} d={outline(rects)} />
  ));
}
