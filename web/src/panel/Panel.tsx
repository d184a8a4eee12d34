import type { KeyboardEvent, PointerEvent } from "react";
import { t } from "../i18n";
import { show, useCanvas } from "../state/canvas";
import { usePrefs } from "../state/prefs";
import { Composer } from "../thread/Composer";
import { Thread } from "../thread/Thread";
import { Tabs } from "../ui/Tabs";
import { Inspector } from "./Inspector";
import { MemoryPanel } from "./MemoryPanel";
import { Reader } from "./Reader";

const NARROWEST = 380;

export function Panel() {
  const view = useCanvas((canvas) => canvas.view);
  const width = usePrefs((prefs) => prefs.panelWidth);
  const tabs = { thread: t("Thread"), prompt: t("Prompt"), memory: t("Memory") };
  return (
    <aside className="panel" aria-label={t("Conversation")} style={{ width: width ?? undefined }}>
      <Grip width={width ?? NARROWEST} />
      <Tabs
        tabs={view.tab === "reader" ? { ...tabs, reader: t("Reader") } : tabs}
        current={view.tab}
        onChange={(tab) => tab !== "reader" && show({ tab })}
      />
      <div className="panel-body" role="tabpanel">
        {/* It stays mounted, to keep its scroll position and any edit in progress. */}
        <div inert={view.tab !== "thread"}>
          <Thread />
        </div>
        {view.tab === "prompt" && <Inspector answer={view.answer} />}
        {view.tab === "memory" && <MemoryPanel />}
        {view.tab === "reader" && <Reader key={view.node} {...view} />}
      </div>
      <Composer />
    </aside>
  );
}

function Grip({ width }: { width: number }) {
  const resize = (to: number) => usePrefs.setState({ panelWidth: Math.max(NARROWEST, to) });
  const onPointerMove = (event: PointerEvent) => {
    if (event.currentTarget.hasPointerCapture(event.pointerId)) resize(innerWidth - event.clientX);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const by = { ArrowLeft: 40, ArrowRight: -40 }[event.key];
    if (by) resize((event.currentTarget.parentElement?.offsetWidth ?? width) + by);
  };
  return (
    <hr
      className="grip"
      tabIndex={0}
      aria-label={t("Width of the panel")}
      aria-orientation="vertical"
      aria-valuenow={width}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
    />
  );
}
