import {
  BookOpen,
  Link2,
  MessageSquarePlus,
  Paperclip,
  Pencil,
  Signpost,
  Tag,
  Trash2,
  X,
} from "lucide-react";
import type { MouseEvent } from "react";
import { api } from "../api/client";
import type { NodeBrief } from "../api/types";
import { t } from "../i18n";
import { relationName } from "../i18n/names";
import { nameOf } from "../markdown/plain";
import { StateButtons } from "../panel/StateButtons";
import { Verdict } from "../panel/Verdict";
import { select, sessionId, treeOf, useCanvas } from "../state/canvas";
import { inquire, openDialog } from "../state/dialogs";
import { attach, previewDraft, useDraft } from "../state/draft";
import { deleteNodes, editNodes, unlink } from "../state/edits";
import { read, reveal, writeFrom } from "../state/navigation";
import { usePreview } from "../state/preview";
import { Button, IconButton } from "../ui/Button";
import { parseTags } from "../ui/text";
import { useFetched } from "../ui/useFetched";
import { endOfTurn } from "./lanes";

/** The bar may appear under the pointer in the middle of a double click on a card. */
const ignoreSecondClick = (event: MouseEvent) => event.detail > 1 && event.stopPropagation();

/** Says why the selected node is in the prompt or out of it, and holds what can be done to it. */
export function SelectionBar() {
  const selected = useCanvas((canvas) => canvas.selected);
  const all = useCanvas((canvas) => canvas.nodes);
  const nodes = [...selected].flatMap((id) => all.get(id) ?? []);
  const [first, second] = nodes;
  if (!first) return null;
  const ids = nodes.map((node) => node.id);
  return (
    <section
      className="selection floating"
      aria-label={t("Selection")}
      onClickCapture={ignoreSecondClick}
    >
      <header>
        {second ? <b>{t("{n} selected", { n: ids.length })}</b> : <Why node={first} />}
        <IconButton icon={X} label={t("Clear the selection")} onClick={() => select([])} />
      </header>
      {!second && <Links id={first.id} />}
      <footer>
        <StateButtons nodes={nodes} labelled />
        {second ? <SeveralActions ids={ids} /> : <OneActions node={first} />}
        <Button icon={Paperclip} title={t("Link to the next message")} onClick={() => attach(ids)}>
          {t("Attach")}
        </Button>
        <Button icon={Trash2} tone="danger" onClick={() => deleteNodes(ids)}>
          {t("Delete")}
        </Button>
      </footer>
    </section>
  );
}

function Why({ node }: { node: NodeBrief }) {
  const { context, past } = usePreview();
  const trace = past ? past.trace : undefined;
  const item = useFetched(
    () => (trace ? null : api.why(sessionId(), node.id, previewDraft())),
    [node.id, context, trace],
  );
  const found = trace ? trace.items.find((each) => each.node === node.id) : item;
  if (trace && !found) return <p className="verdict">{t("Not in that answer’s prompt.")}</p>;
  return found?.node === node.id ? <Verdict item={found} /> : <p className="verdict" />;
}

function Links({ id }: { id: string }) {
  const nodes = useCanvas((canvas) => canvas.nodes);
  const edges = useCanvas((canvas) => canvas.edges);
  const own = edges.filter((edge) => edge.source === id || edge.target === id);
  if (!own.length) return null;
  return (
    <ul className="chips" aria-label={t("Links")}>
      {own.map((edge) => {
        const outgoing = edge.source === id;
        const other = outgoing ? edge.target : edge.source;
        const name = <span>{nameOf(nodes.get(other))}</span>;
        return (
          <li key={`${edge.source} ${edge.target} ${edge.relation}`} className="chip">
            <button type="button" onClick={() => reveal(other)}>
              {!outgoing && name}
              <i>{relationName(edge.relation)}</i>
              {outgoing ? name : <i>{t("this")}</i>}
            </button>
            <IconButton icon={X} label={t("Remove the link")} onClick={() => unlink(edge)} />
          </li>
        );
      })}
    </ul>
  );
}

function OneActions({ node: { id, kind } }: { node: NodeBrief }) {
  const isFocus = useCanvas((canvas) => endOfTurn(treeOf(canvas), id) === canvas.focus);
  return (
    <>
      {!isFocus && (
        <Button icon={MessageSquarePlus} onClick={() => writeFrom(id)}>
          {t("Ask from here")}
        </Button>
      )}
      {kind !== "message" && (
        <Button icon={BookOpen} onClick={() => read(id)}>
          {t("Read")}
        </Button>
      )}
      <Button icon={Pencil} onClick={() => openDialog({ name: "edit", id })}>
        {t("Edit")}
      </Button>
    </>
  );
}

function SeveralActions({ ids }: { ids: string[] }) {
  const [source = "", target = ""] = ids;
  const startTopic = () => {
    useDraft.setState({ topic: "new" });
    attach(ids);
  };
  const tag = () =>
    inquire({
      title: t("Add tags"),
      label: t("Tags, separated by commas"),
      action: t("Add"),
      answer: (text) =>
        editNodes(ids, ({ tags = [] }) => ({ tags: [...new Set([...tags, ...parseTags(text)])] })),
    });
  return (
    <>
      {ids.length === 2 && (
        <Button icon={Link2} onClick={() => openDialog({ name: "link", source, target })}>
          {t("Link")}
        </Button>
      )}
      <Button icon={Tag} onClick={tag}>
        {t("Tag")}
      </Button>
      <Button icon={Signpost} onClick={startTopic}>
        {t("New topic from these")}
      </Button>
    </>
  );
}
