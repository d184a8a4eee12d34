import { memo, type PointerEvent } from "react";
import { t } from "../i18n";
import { layoutOf, useCanvas } from "../state/canvas";
import { LitBlocks } from "./Blocks";
import { lookAt, useCamera } from "./camera";
import { clamp, contains, grown, outline, type Rect } from "./geometry";
import { isBlank, type Layout } from "./layout";

const SIZE = { width: 136, height: 100 };
const LEAST_LENS = 6;

/** The whole map, stretched to fill the box, with what will be sent in colour. */
export function Minimap() {
  const layout = useCanvas(layoutOf);
  const needed = useCamera(({ visible }) => !contains(visible, layout.bounds));
  if (!needed || isBlank(layout)) return null;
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
    <div className="minimap floating">
      <div style={SIZE} onPointerDown={steer} onPointerMove={steer}>
        <Overview layout={layout} />
        <Lens area={area} />
      </div>
    </div>
  );
}

const Overview = memo(({ layout }: { layout: Layout }) => {
  const { x, y, width, height } = grown(layout.bounds, 30);
  return (
    <svg
      viewBox={`${x} ${y} ${width} ${height}`}
      preserveAspectRatio="none"
      role="img"
      aria-label={t("Minimap")}
    >
      <path d={outline([...layout.frames, ...layout.placed])} />
      <LitBlocks layout={layout} />
    </svg>
  );
});

/** It moves by a transform alone, so that panning lays out and paints nothing. */
function Lens({ area }: { area: Rect }) {
  const visible = useCamera((camera) => camera.visible);
  const [across, down] = [SIZE.width / area.width, SIZE.height / area.height];
  const width = Math.round(clamp(visible.width * across, LEAST_LENS, SIZE.width));
  const height = Math.round(clamp(visible.height * down, LEAST_LENS, SIZE.height));
  const x = clamp((visible.x - area.x) * across, 0, SIZE.width - width);
  const y = clamp((visible.y - area.y) * down, 0, SIZE.height - height);
  return <div className="lens" style={{ width, height, transform: `translate(${x}px, ${y}px)` }} />;
}
