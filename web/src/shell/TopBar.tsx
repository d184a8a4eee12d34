import {
  Cpu,
  Keyboard,
  Languages,
  Monitor,
  Moon,
  PanelLeft,
  Search,
  Sun,
  SunMoon,
} from "lucide-react";
import { useEffect } from "react";

import { t } from "../i18n";
import { useCanvas } from "../state/canvas";
import { openDialog } from "../state/dialogs";
import { usePrefs } from "../state/prefs";
import { titleOf, useSessions } from "../state/sessions";
import { Button, IconButton } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { ExportMenu } from "./ExportMenu";
import { renameSession } from "./SessionList";

export function TopBar() {
  const session = useCanvas((canvas) => canvas.session);
  const settings = useSessions((state) => state.settings);
  const offline = useSessions((state) => state.offline);
  const { sidebar, language, theme } = usePrefs();
  const title = session ? titleOf(session) : "";
  useEffect(() => {
    document.title = title ? `${title} · Moorline` : "Moorline";
  }, [title]);
  const themes = [
    { value: "light", icon: Sun, label: t("Light") },
    { value: "dark", icon: Moon, label: t("Dark") },
    { value: "system", icon: Monitor, label: t("As the system") },
  ] as const;
  return (
    <header className="top-bar">
      <img src="/favicon.svg" alt="" width={22} height={22} />
      <h1>Moorline</h1>
      <Button
        icon={PanelLeft}
        aria-expanded={sidebar}
        onClick={() => usePrefs.setState({ sidebar: !sidebar })}
      >
        {t("Sessions")}
      </Button>
      {session && (
        <Button className="title" title={t("Rename")} onClick={() => renameSession(session)}>
          {session.project && <small>{session.project} /</small>}
          <span>{title}</span>
        </Button>
      )}
      {offline && (
        <span className="mark" data-tone="danger" role="alert">
          {t("Reconnecting to the server…")}
        </span>
      )}
      <Button className="end search" icon={Search} onClick={() => openDialog({ name: "search" })}>
        {t("Search")} <kbd>/</kbd>
      </Button>
      {session && <ExportMenu session={session.id} />}
      <Button
        className="model"
        icon={Cpu}
        tone={settings?.ready === false ? "outline" : undefined}
        title={t("Model")}
        onClick={() => openDialog({ name: "settings" })}
      >
        <span>{(settings?.ready && settings.model) || t("Connect a model")}</span>
      </Button>
      <Button
        icon={Languages}
        lang={language === "en" ? "zh-CN" : "en"}
        onClick={() => usePrefs.setState({ language: language === "en" ? "zh" : "en" })}
      >
        {language === "en" ? "中文" : "English"}
      </Button>
      <Menu
        iconOnly
        icon={SunMoon}
        label={t("Theme")}
        items={themes.map(({ value, ...item }) => ({
          ...item,
          checked: theme === value,
          run: () => usePrefs.setState({ theme: value }),
        }))}
      />
      <IconButton
        icon={Keyboard}
        label={t("Shortcuts")}
        onClick={() => openDialog({ name: "help" })}
      />
    </header>
  );
}
