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
import { lookAt, MAX_ZOOM, MIN_ZOOM, mountCamera, resizeCamera, track, useCamera } from "./camera";
import { Frames } from "./Frames";
import { Minimap } from "./Minimap";
import { SelectionBar } from "./SelectionBar";
import { EmptyMap, Toolbar, WayBack, ZoomControls } from "./Toolbar";
import { type CardNode, dropCards, onCardsChange, useCards } from "./useCards";
import { Wires } from "./Wires";

const NODE_TYPES = { card: CardView };
const MULTI_SELECT = ["Meta", "Control", "Shift"];

export function MapView() {
  const element = useRef<HTMLElement>(null);
  const detail = useCamera((camera) => camera.detail);
  const typing = useDraft((draft) => draft.text !== "" || draft.links.length > 0);
  const inspecting = useCanvas((canvas) => canvas.view.tab === "prompt");
  useEffect(() => {
    const map = element.current as HTMLElement;
    const observer = new ResizeObserver(() => resizeCamera(map.getBoundingClientRect()));
    // A pinch over a toolbar would otherwise zoom the whole page.
    const holdPinch = (event: WheelEvent) => event.ctrlKey && event.preventDefault();
    observer.observe(map);
    map.addEventListener("wheel", holdPinch, { passive: false });
    return () => {
      observer.disconnect();
      map.removeEventListener("wheel", holdPinch);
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

/** From afar a click zooms in. Up close, a double click adds a note there. */
function onPaneClick(event: MouseEvent) {
  const { visible, zoom, detail } = useCamera.getState();
  const pane = event.currentTarget.getBoundingClientRect();
  const x = visible.x + (event.clientX - pane.x) / zoom;
  const y = visible.y + (event.clientY - pane.y) / zoom;
  select([]);
  if (detail === "far") lookAt({ x, y }, 0.8);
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
