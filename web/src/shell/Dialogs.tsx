import { useState } from "react";
import { t } from "../i18n";
import { relationName, relations } from "../i18n/names";
import { nameOf } from "../markdown/plain";
import { useCanvas } from "../state/canvas";
import { type Question, useDialog } from "../state/dialogs";
import { link } from "../state/edits";
import { Field } from "../ui/Field";
import { FormModal } from "../ui/Modal";
import { AddDialog, EditDialog } from "./NodeDialog";
import { SearchDialog } from "./SearchDialog";
import { SettingsDialog } from "./SettingsDialog";
import { ShortcutsDialog } from "./ShortcutsDialog";

export function Dialogs() {
  const { dialog } = useDialog();
  switch (dialog?.name) {
    case "settings":
      return <SettingsDialog />;
    case "search":
      return <SearchDialog />;
    case "help":
      return <ShortcutsDialog />;
    case "question":
      return <QuestionDialog {...dialog.question} />;
    case "add":
      return <AddDialog {...dialog} />;
    case "edit":
      return <EditDialog id={dialog.id} />;
    case "link":
      return <LinkDialog {...dialog} />;
    default:
      return null;
  }
}

function QuestionDialog({ title, action, label, value = "", warning, answer, ...field }: Question) {
  const [text, setText] = useState(value);
  return (
    <FormModal title={title} action={action} submit={() => answer(text.trim())}>
      {warning && <p>{warning}</p>}
      {label && <Field data-first label={label} value={text} onChange={setText} {...field} />}
    </FormModal>
  );
}

function LinkDialog({ source, target }: { source: string; target: string }) {
  const nodes = useCanvas((canvas) => canvas.nodes);
  const [relation, setRelation] = useState<(typeof relations)[number]>("references");
  return (
    <FormModal
      title={t("Link two nodes")}
      action={t("Link")}
      submit={() => link({ source, target, relation })}
    >
      <p className="link-end">{nameOf(nodes.get(source))}</p>
      <div className="choices">
        {relations.map((each) => (
          <label key={each}>
            <input
              type="radio"
              name="relation"
              checked={each === relation}
              onChange={() => setRelation(each)}
            />
            {relationName(each)}
          </label>
        ))}
      </div>
      <p className="link-end">{nameOf(nodes.get(target))}</p>
    </FormModal>
  );
}
