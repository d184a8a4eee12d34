import { type MouseEvent, useState } from "react";
import { t } from "../i18n";
import { usePrefs } from "../state/prefs";
import { Tabs } from "../ui/Tabs";
import { Outline } from "./Outline";
import { SessionList } from "./SessionList";

/** Where the sidebar lies over the page, going somewhere from it puts it away. */
function giveWay({ target, currentTarget }: MouseEvent) {
  const leads = (target as Element).closest(".rows > li > :first-child, .new-session");
  if (leads && getComputedStyle(currentTarget).position === "fixed") {
    usePrefs.setState({ sidebar: false });
  }
}

export function Sidebar() {
  const [tab, setTab] = useState<"sessions" | "outline">("sessions");
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Enter on a link or button is a click too
    <nav className="sidebar" aria-label={t("Sessions")} onClick={giveWay}>
      <Tabs
        tabs={{ sessions: t("Sessions"), outline: t("Outline") }}
        current={tab}
        onChange={setTab}
      />
      <div className="scroller">{tab === "sessions" ? <SessionList /> : <Outline />}</div>
    </nav>
  );
}
