import {
  ChevronLeft,
  ChevronRight,
  Copy,
  Ellipsis,
  LocateFixed,
  MessageSquarePlus,
  Paperclip,
  Pencil,
  RefreshCw,
  ScanText,
  Trash2,
} from "lucide-react";
import { type Node, type NodeBrief, ROOT } from "../api/types";
import { t } from "../i18n";
import { StateButtons } from "../panel/StateButtons";
import { regenerate } from "../state/answers";
import { show, treeOf, useCanvas } from "../state/canvas";
import { attach } from "../state/draft";
import { deleteNodes } from "../state/edits";
import { followBranch, reveal, writeFrom } from "../state/navigation";
import { Button, IconButton } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { copy } from "../ui/text";
import { startEditing } from "./MessageEditor";

export function MessageActions({ brief, node }: { brief: NodeBrief; node?: Node }) {
  const { id } = brief;
  return (
    <footer>
      <Versions node={brief} />
      <div className="actions">
        {brief.role === "assistant" && (
          <>
            <Button icon={ScanText} onClick={() => show({ tab: "prompt", answer: id })}>
              {t("Its prompt")}
            </Button>
            <IconButton icon={RefreshCw} label={t("Regenerate")} onClick={() => regenerate(id)} />
          </>
        )}
        <IconButton
          icon={Pencil}
          label={t("Edit")}
          disabled={!node}
          onClick={() => node && startEditing(node)}
        />
        <IconButton
          icon={Copy}
          label={t("Copy")}
          disabled={!node}
          onClick={() => node && copy(node.content)}
        />
        <StateButtons nodes={[brief]} />
        <Menu
          iconOnly
          icon={Ellipsis}
          label={t("More")}
          items={[
            { icon: MessageSquarePlus, label: t("Ask from here"), run: () => writeFrom(id) },
            { icon: Paperclip, label: t("Link to the next message"), run: () => attach([id]) },
            { icon: LocateFixed, label: t("Show on the map"), run: () => reveal(id) },
            { icon: Trash2, label: t("Delete"), danger: true, run: () => deleteNodes([id]) },
          ]}
        />
        {typeof node?.metadata.model === "string" && <small>{node.metadata.model}</small>}
      </div>
    </footer>
  );
}

/** Steps through the forks at this message: edits, regenerations and other questions. */
export function Versions({ node }: { node: NodeBrief }) {
  const { repliesTo } = useCanvas(treeOf);
  const versions = repliesTo(node.parent ?? ROOT).filter(
    (sibling) => sibling.id === node.id || !sibling.deleted || repliesTo(sibling.id).length,
  );
  if (versions.length < 2) return null;
  const index = versions.findIndex((version) => version.id === node.id);
  const stepTo = (version?: NodeBrief) => ({
    disabled: !version,
    onClick: () => version && followBranch(version.id),
  });
  return (
    <span className="versions">
      <IconButton
        icon={ChevronLeft}
        label={t("Previous version")}
        {...stepTo(versions[index - 1])}
      />
      {index + 1}/{versions.length}
      <IconButton icon={ChevronRight} label={t("Next version")} {...stepTo(versions[index + 1])} />
    </span>
  );
}
