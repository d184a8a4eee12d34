import { Fragment } from "react";
import { type Phrase, t } from "../i18n";
import { Modal } from "../ui/Modal";

const COMMAND = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

export function ShortcutsDialog() {
  const rows: [Phrase, string[]][] = [
    ["Search", ["/"]],
    ["Write a message", ["C"]],
    ["Go to the map", ["Esc"]],
    ["Move between cards", ["↑", "↓", "←", "→"]],
    ["Move the selection", ["Shift", "↑ ↓ ← →"]],
    ["Select several", ["Shift", t("click or drag")]],
    ["Pin", ["P"]],
    ["Mute", ["M"]],
    ["Edit", ["E"]],
    ["Add a note", ["N"]],
    ["Delete", ["Delete"]],
    ["Undo", [COMMAND, "Z"]],
    ["Redo", [COMMAND, "Shift", "Z"]],
    ["Zoom", [COMMAND, t("wheel")]],
    ["Fit the map", ["F"]],
  ];
  return (
    <Modal title={t("Shortcuts")}>
      <dl className="shortcuts">
        {rows.map(([action, keys]) => (
          <Fragment key={action}>
            <dt>{t(action)}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </Fragment>
        ))}
      </dl>
    </Modal>
  );
}
