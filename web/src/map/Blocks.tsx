import { layoutOf, useCanvas } from "../state/canvas";
import { type Light, lightsOf, usePreview } from "../state/preview";
import { useCamera } from "./camera";
import { outline, overlap, type Rect } from "./geometry";
import { append } from "./lanes";
import { cardsIn, type Layout } from "./layout";

/** More cards than this would be specks, and their lanes are drawn instead. */
const MOST_BLOCKS = 4000;

/** From afar, thousands of cards are a handful of paths. */
export function Blocks() {
  const layout = useCanvas(layoutOf);
  const drawn = useCamera((camera) => (camera.detail === "far" ? camera.drawn : null));
  if (!drawn) return null;
  const cards = cardsIn(layout, drawn);
  const isDrawn = (rect: Rect) => overlap(drawn, rect);
  const [dark, light] =
    cards.length > MOST_BLOCKS
      ? [layout.frames.filter(isDrawn), []]
      : [
          cards.filter((card) => card.node.role === "user"),
          [
            ...cards.filter((card) => card.node.role !== "user"),
            ...layout.folds.filter((fold) => !fold.whole && isDrawn(fold)),
          ],
        ];
  return (
    <svg className="blocks" aria-hidden="true">
      <path className="dark" d={outline(dark)} />
      <path d={outline(light)} />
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
