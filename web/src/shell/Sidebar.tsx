import { useState } from "react";
import { t } from "../i18n";
import { Tabs } from "../ui/Tabs";
import { Outline } from "./Outline";
import { SessionList } from "./SessionList";

export function Sidebar() {
  const [tab, setTab] = useState<"sessions" | "outline">("sessions");
  return (
    <nav className="sidebar" aria-label={t("Sessions")}>
      <Tabs
        tabs={{ sessions: t("Sessions"), outline: t("Outline") }}
        current={tab}
        onChange={setTab}
      />
      <div className="scroller">{tab === "sessions" ? <SessionList /> : <Outline />}</div>
    </nav>
  );
}
