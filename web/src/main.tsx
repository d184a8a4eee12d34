import "@fontsource-variable/inter/wght.css";
import "@xyflow/react/dist/base.css";
import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/dialogs.css";
import "./styles/map.css";
import "./styles/cards.css";
import "./styles/thread.css";
import "./styles/composer.css";
import "./styles/panel.css";
import "./styles/prose.css";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { start } from "./state/start";

start();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
