import { useLayoutEffect } from "react";
import { MapView } from "./map/MapView";
import { Panel } from "./panel/Panel";
import { Dialogs } from "./shell/Dialogs";
import { DropZone } from "./shell/DropZone";
import { Notices } from "./shell/Notices";
import { Sidebar } from "./shell/Sidebar";
import { useShortcuts } from "./shell/shortcuts";
import { TopBar } from "./shell/TopBar";
import { SignIn, Welcome } from "./shell/Welcome";
import { useCanvas } from "./state/canvas";
import { usePrefs } from "./state/prefs";
import { useSessions } from "./state/sessions";

export function App() {
  const language = usePrefs((prefs) => prefs.language);
  const theme = usePrefs((prefs) => prefs.theme);
  const signedOut = useSessions((state) => state.signedOut);
  useLayoutEffect(() => {
    document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
    document.documentElement.dataset.theme = theme;
  }, [language, theme]);
  // The key redraws every string when the language changes.
  return signedOut ? <SignIn key={language} /> : <Workspace key={language} />;
}

function Workspace() {
  const session = useCanvas((canvas) => canvas.session?.id);
  const opening = useCanvas((canvas) => canvas.opening !== null);
  const sidebar = usePrefs((prefs) => prefs.sidebar);
  useShortcuts();
  return (
    <div className="app">
      <TopBar />
      <div className="workspace">
        {sidebar && <Sidebar />}
        {session ? (
          <main key={session} inert={opening}>
            <MapView />
            <Panel />
          </main>
        ) : (
          <Welcome />
        )}
      </div>
      <Dialogs />
      <DropZone />
      <Notices />
    </div>
  );
}
