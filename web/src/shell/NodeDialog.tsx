import { useState } from "react";
import { api } from "../api/client";
import type { Material, Node } from "../api/types";
import { t } from "../i18n";
import { roleName } from "../i18n/names";
import { CARD_WIDTH } from "../map/geometry";
import { anchorIn, laneUnder } from "../map/useCards";
import { layoutOf, select, sessionId, useCanvas } from "../state/canvas";
import { closeDialog } from "../state/dialogs";
import { addNode, editNode } from "../state/edits";
import { reveal } from "../state/navigation";
import { notify } from "../state/notices";
import { Field } from "../ui/Field";
import { FormModal } from "../ui/Modal";
import { isEnter, parseTags } from "../ui/text";
import { useFetched } from "../ui/useFetched";

type Text = Pick<Node, "title" | "content" | "tags">;

export function AddDialog({ kind, position }: { kind: Material; position?: [number, number] }) {
  const save = async (text: Text) => {
    const spot = position && { x: position[0], y: position[1], width: CARD_WIDTH / 2, height: 40 };
    const target = spot && anchorIn(laneUnder(layoutOf(useCanvas.getState()), spot));
    const links = target ? [{ target, relation: "related" as const }] : [];
    const id = await addNode({ kind, position, links, ...text });
    select([id]);
    if (!position)
      notify({ text: t("Added"), action: { label: t("Show"), run: () => reveal(id) } });
  };
  return <NodeForm role={kind} text={{ title: "", content: "", tags: [] }} save={save} />;
}

export function EditDialog({ id }: { id: string }) {
  const node = useFetched(
    () =>
      api.node(sessionId(), id).catch((error) => {
        closeDialog();
        throw error;
      }),
    [id],
  );
  if (!node) return null;
  // Text that did not change is not sent, so that adding a tag makes no answer stale.
  const save = ({ content, ...rest }: Text) =>
    editNode(node, content === node.content ? rest : { content, ...rest });
  return <NodeForm role={node.role} text={node} save={save} />;
}

function NodeForm({
  role,
  text,
  save,
}: {
  role: string;
  text: Text;
  save: (text: Text) => unknown;
}) {
  const [title, setTitle] = useState(text.title ?? "");
  const [content, setContent] = useState(text.content);
  const [tags, setTags] = useState(text.tags?.join(", ") ?? "");
  return (
    <FormModal
      wide
      title={roleName(role)}
      action={t("Save")}
      disabled={!content.trim() && content !== text.content}
      submit={() => save({ title: title.trim(), content, tags: parseTags(tags) })}
    >
      <Field label={t("Title")} value={title} onChange={setTitle} />
      <div className="field">
        <label htmlFor="node-text">{t("Text")}</label>
        <textarea
          id="node-text"
          data-first
          data-role={role}
          required={!text.content && !("id" in text)}
          value={content}
          onChange={(event) => setContent(event.target.value)}
          onKeyDown={(event) => {
            const withCommand = event.ctrlKey || event.metaKey;
            if (withCommand && isEnter(event)) event.currentTarget.form?.requestSubmit();
          }}
        />
      </div>
      <Field label={t("Tags, separated by commas")} value={tags} onChange={setTags} />
    </FormModal>
  );
}
