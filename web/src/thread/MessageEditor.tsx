import { useState } from "react";
import type { Node } from "../api/types";
import { t } from "../i18n";
import { askInstead } from "../state/answers";
import { editNode } from "../state/edits";
import { Button } from "../ui/Button";

export function MessageEditor({ node, close }: { node: Node; close: () => void }) {
  // Saving is checked against the version that was opened, not one that arrived meanwhile.
  const [opened] = useState(node);
  const [text, setText] = useState(node.content);
  const isQuestion = node.role === "user";
  const save = () => editNode(opened, { content: text }).then(close);
  const ask = async () => (await askInstead(node, text)) && close();
  return (
    <div className="editor">
      <textarea
        // biome-ignore lint/a11y/noAutofocus: the user has just asked to edit
        autoFocus
        aria-label={t("Text")}
        value={text}
        onChange={(event) => setText(event.target.value)}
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
