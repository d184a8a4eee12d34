import {
  type NodeMouseHandler,
  type OnConnectEnd,
  ReactFlow,
  SelectionMode,
  ViewportPortal,
} from "@xyflow/react";
import { type MouseEvent, useEffect, useRef } from "react";
import { t } from "../i18n";
import { select, useCanvas } from "../state/canvas";
import { openDialog } from "../state/dialogs";
import { useDraft } from "../state/draft";
import { choose } from "../state/navigation";
import { Blocks } from "./Blocks";
import { CardView } from "./CardView";
import {
  lookAt,
  MAX_ZOOM,
  MIN_ZOOM,
  mountCamera,
  resizeCamera,
  track,
  useCamera,
  zoomAround,
} from "./camera";
import { Frames } from "./Frames";
import { clamp } from "./geometry";
import { Minimap } from "./Minimap";
import { SelectionBar } from "./SelectionBar";
import { EmptyMap, Toolbar, WayBack, ZoomControls } from "./Toolbar";
import { type CardNode, dropCards, onCardsChange, useCards } from "./useCards";
import { Wires } from "./Wires";

const NODE_TYPES = { card: CardView };
const MULTI_SELECT = ["Meta", "Control", "Shift"];

/** A mouse wheel's notch is far larger than a step of a pinch, and counts as this much. */
const NOTCH = 30;

export function MapView() {
  const element = useRef<HTMLElement>(null);
  const detail = useCamera((camera) => camera.detail);
  const typing = useDraft((draft) => draft.text !== "" || draft.links.length > 0);
  const inspecting = useCanvas((canvas) => canvas.view.tab === "prompt");
  useEffect(() => {
    const map = element.current as HTMLElement;
    const observer = new ResizeObserver(() => resizeCamera(map.getBoundingClientRect()));
    // A trackpad's pinch is the wheel with Ctrl held. React Flow follows the fingers only on a Mac,
    // and over a toolbar the browser would zoom the whole page.
    const pinch = (event: WheelEvent) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      zoomAround(pointOn(map, event), Math.exp(-clamp(event.deltaY, -NOTCH, NOTCH) / 100));
    };
    observer.observe(map);
    map.addEventListener("wheel", pinch, { passive: false, capture: true });
    return () => {
      observer.disconnect();
      map.removeEventListener("wheel", pinch, { capture: true });
    };
  }, []);
  return (
    <section
      ref={element}
      className="map"
      aria-label={t("Map")}
      data-detail={detail}
      data-lit={typing || inspecting}
    >
      <Toolbar />
      <Flow size={() => (element.current as HTMLElement).getBoundingClientRect()} />
      <EmptyMap />
      <WayBack />
      <ZoomControls />
      <Minimap />
      <SelectionBar />
    </section>
  );
}

const underlay = (
  <ViewportPortal>
    <Frames />
    <Wires />
    <Blocks />
  </ViewportPortal>
);

function Flow({ size }: { size: () => DOMRect }) {
  return (
    <ReactFlow<CardNode>
      nodes={useCards()}
      nodeTypes={NODE_TYPES}
      onInit={(flow) => mountCamera(flow, size())}
      onViewportChange={track}
      onNodesChange={onCardsChange}
      onNodeDragStop={dropCards}
      onSelectionDragStop={dropCards}
      onNodeClick={onCardClick}
      onNodeDoubleClick={onCardDoubleClick}
      onPaneClick={onPaneClick}
      onConnectEnd={onLinkDrawn}
      minZoom={MIN_ZOOM}
      maxZoom={MAX_ZOOM}
      multiSelectionKeyCode={MULTI_SELECT}
      selectionMode={SelectionMode.Partial}
      deleteKeyCode={null}
      panActivationKeyCode={null}
      nodeDragThreshold={3}
      connectOnClick={false}
      zoomOnDoubleClick={false}
      attributionPosition="bottom-right"
      panOnScrollSpeed={1}
      panOnScroll
      disableKeyboardA11y
    >
      {underlay}
    </ReactFlow>
  );
}

const onCardClick: NodeMouseHandler<CardNode> = (event, { id }) => {
  if (!event.shiftKey && !event.metaKey && !event.ctrlKey) choose(id);
};

const onCardDoubleClick: NodeMouseHandler<CardNode> = (_, { id }) =>
  openDialog({ name: "edit", id });

/** Where the pointer is, in map units. */
function pointOn(pane: Element, { clientX, clientY }: { clientX: number; clientY: number }) {
  const { visible, zoom } = useCamera.getState();
  const { x, y } = pane.getBoundingClientRect();
  return { x: visible.x + (clientX - x) / zoom, y: visible.y + (clientY - y) / zoom };
}

/** From afar a click zooms in. Up close, a double click adds a note there. */
function onPaneClick(event: MouseEvent) {
  const { x, y } = pointOn(event.currentTarget, event);
  select([]);
  if (useCamera.getState().detail === "far") lookAt({ x, y }, 0.8);
  else if (event.detail === 2) {
    openDialog({ name: "add", kind: "note", position: [Math.round(x), Math.round(y)] });
  }
}

/** A link may end anywhere on a card, not only on its handle. */
const onLinkDrawn: OnConnectEnd = (event, { fromNode }) => {
  const { clientX, clientY } =
    "changedTouches" in event ? (event.changedTouches[0] as Touch) : event;
  const card = document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>("[data-node]");
  const target = card?.dataset.node;
  if (fromNode && target && target !== fromNode.id) {
    openDialog({ name: "link", source: fromNode.id, target });
  }
};
