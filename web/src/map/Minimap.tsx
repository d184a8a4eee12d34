import { memo, type PointerEvent } from "react";
import { t } from "../i18n";
import { layoutOf, useCanvas } from "../state/canvas";
import { LitBlocks } from "./Blocks";
import { lookAt, useCamera } from "./camera";
import { contains, grown, outline, type Rect } from "./geometry";
import type { Layout } from "./layout";

/** The whole map, stretched to fill the box, with what will be sent in colour. */
export function Minimap() {
  const layout = useCanvas(layoutOf);
  const needed = useCamera(({ visible }) => !contains(visible, layout.bounds));
  if (!needed || !layout.places.size) return null;
  const area = grown(layout.bounds, 30);
  const steer = (event: PointerEvent) => {
    if (!event.buttons) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const box = event.currentTarget.getBoundingClientRect();
    const x = area.x + ((event.clientX - box.x) / box.width) * area.width;
    const y = area.y + ((event.clientY - box.y) / box.height) * area.height;
    lookAt({ x, y }, useCamera.getState().zoom, false);
  };
  return (
    <div className="minimap floating" onPointerDown={steer} onPointerMove={steer}>
      <Overview layout={layout} />
      <Lens area={area} />
    </div>
  );
}

const Overview = memo(({ layout }: { layout: Layout }) => {
  const { x, y, width, height } = grown(layout.bounds, 30);
  const placed = [...layout.cards.values()].filter((card) => card.node.position);
  return (
    <svg
      viewBox={`${x} ${y} ${width} ${height}`}
      preserveAspectRatio="none"
      role="img"
      aria-label={t("Minimap")}
    >
      <path d={outline([...layout.frames, ...placed])} />
      <LitBlocks layout={layout} />
    </svg>
  );
});

function Lens({ area }: { area: Rect }) {
  const visible = useCamera((camera) => camera.visible);
  const percent = (share: number) => `${100 * Math.max(0, Math.min(1, share))}%`;
  const [left, top] = [(visible.x - area.x) / area.width, (visible.y - area.y) / area.height];
  const style = {
    left: percent(left),
    top: percent(top),
    right: percent(1 - left - visible.width / area.width),
    bottom: percent(1 - top - visible.height / area.height),
  };
  return <div className="lens" style={style} />;
}
