/** Lanes and folds: what lies under the cards. */

import { ChevronDown, ChevronRight, ChevronsUpDown, GitBranch, Pencil } from "lucide-react";
import { memo } from "react";
import { t } from "../i18n";
import { layerName, layers } from "../i18n/names";
import { plain } from "../markdown/plain";
import { layoutOf, treeOf, useCanvas } from "../state/canvas";
import { inquire } from "../state/dialogs";
import { editNodes, renameTopic } from "../state/edits";
import { lightsOf, usePreview } from "../state/preview";
import { IconButton } from "../ui/Button";
import { useCamera } from "./camera";
import { expandRuns, toggleLane } from "./folds";
import { overlap, type Rect } from "./geometry";
import { type Lane, laneLabel } from "./lanes";
import type { Fold, Frame } from "./layout";
import { laneUnder, useDragged } from "./useCards";

/** Below this zoom no label can be read, and lanes are drawn as blocks alone. */
const LABEL_ZOOM = 0.15;

export function Frames() {
  const layout = useCanvas(layoutOf);
  const drawn = useCamera((camera) => (camera.zoom < LABEL_ZOOM ? null : camera.drawn));
  const target = useDragged(({ cards }) => {
    const material = [...cards.values()].find((card) => card.node.kind !== "message");
    return material && laneUnder(layout, material);
  });
  if (!drawn) return null;
  const isDrawn = (rect: Rect) => overlap(drawn, rect);
  return (
    <>
      {layout.frames.filter(isDrawn).map((frame) => (
        <FrameView key={frame.lane.id} frame={frame} isTarget={frame === target} />
      ))}
      {layout.folds.filter(isDrawn).map((fold) => (
        <FoldView key={fold.hidden[0]?.id ?? fold.lane.id} fold={fold} />
      ))}
    </>
  );
}

const box = ({ x, y, width, height }: Rect) => ({ left: x, top: y, width, height });

function rename(lane: Lane, value: string) {
  inquire({
    title: lane.trunk ? t("Name this branch") : t("Name this topic"),
    label: t("Name"),
    action: t("Save"),
    value,
    answer: (title) =>
      lane.trunk ? editNodes([lane.id], () => ({ title })) : renameTopic(lane.topic, title),
  });
}

const FrameView = memo(({ frame, isTarget }: { frame: Frame; isTarget: boolean }) => {
  const { lane, folded } = frame;
  const label = plain(useCanvas((canvas) => laneLabel(lane, canvas.labels)));
  const isCurrent = useCanvas((canvas) => treeOf(canvas).laneOf.get(canvas.focus) === lane);
  return (
    <div className="lane" style={box(frame)} data-target={isTarget} data-current={isCurrent}>
      {lane.topic ? (
        <header className="nopan">
          <button
            type="button"
            aria-expanded={!folded}
            title={label}
            onClick={() => toggleLane(lane.id)}
          >
            {folded ? <ChevronRight /> : <ChevronDown />}
            {lane.trunk && <GitBranch />}
            <span>{label || t("Topic")}</span>
          </button>
          <IconButton icon={Pencil} label={t("Rename")} onClick={() => rename(lane, label)} />
        </header>
      ) : (
        <header>
          <span>{t("Material")}</span>
        </header>
      )}
    </div>
  );
});

const FoldView = memo(({ fold }: { fold: Fold }) => {
  const { lane, whole, hidden } = fold;
  const lights = usePreview(lightsOf);
  const { places } = useCanvas(layoutOf);
  const lit = [...lights].flatMap(([id, light]) => (places.get(id) === fold ? light : []));
  const counts = layers
    .map((layer) => ({ layer, count: lit.filter((light) => light === layer).length }))
    .filter(({ count }) => count);
  return (
    <button
      type="button"
      className="fold nopan"
      style={box(fold)}
      data-whole={whole}
      data-layer={counts[0]?.layer}
      onClick={() => (whole ? toggleLane(lane.id) : expandRuns(lane.id))}
    >
      {whole && <span className="fold-text">{plain(hidden[0]?.preview ?? "")}</span>}
      <span className="fold-counts">
        {!whole && <ChevronsUpDown />}
        {t("{n} message|{n} messages", { n: hidden.length })}
        {counts.map(({ layer, count }) => (
          <span key={layer} className="mark layer" data-layer={layer} title={layerName(layer)}>
            {counts.length < 3 && layerName(layer)} {count}
          </span>
        ))}
      </span>
    </button>
  );
});
