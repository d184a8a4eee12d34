import { create } from "zustand";
import type { Node } from "../api/types";
import { t } from "../i18n";
import { askInstead } from "../state/answers";
import { editNode } from "../state/edits";
import { Button } from "../ui/Button";

interface Editing {
  /** Saving is checked against the version that was opened, not one that arrived meanwhile. */
  opened: Node;
  text: string;
}

/** By message id. An edit in progress outlives a click on the map that takes its message away. */
export const useEditing = create<Record<string, Editing | undefined>>(() => ({}));

export const startEditing = (opened: Node, text = opened.content) =>
  useEditing.setState({ [opened.id]: { opened, text } });

export function MessageEditor({ opened, text }: Editing) {
  const isQuestion = opened.role === "user";
  const close = () => useEditing.setState({ [opened.id]: undefined });
  const save = () => editNode(opened, { content: text }).then(close);
  const ask = async () => (await askInstead(opened, text)) && close();
  return (
    <div className="editor">
      <textarea
        // biome-ignore lint/a11y/noAutofocus: the user has just asked to edit
        autoFocus
        aria-label={t("Text")}
        value={text}
        onChange={(event) => startEditing(opened, event.target.value)}
      />
      <footer>
        <Button onClick={close}>{t("Cancel")}</Button>
        <Button
          tone={isQuestion ? "outline" : "primary"}
          disabled={!text.trim() || text === opened.content}
          onClick={save}
        >
          {t("Save in place")}
        </Button>
        {isQuestion && (
          <Button tone="primary" disabled={!text.trim()} onClick={ask}>
            {t("Send as a branch")}
          </Button>
        )}
      </footer>
    </div>
  );
}
