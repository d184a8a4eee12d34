import {
  ChevronsDownUp,
  ChevronsUpDown,
  LayoutGrid,
  Library,
  LocateFixed,
  Maximize,
  Minus,
  Plus,
  Redo2,
  Undo2,
  Upload,
} from "lucide-react";
import { api } from "../api/client";
import { materials } from "../api/types";
import { t } from "../i18n";
import { roleName } from "../i18n/names";
import { layoutOf, useCanvas } from "../state/canvas";
import { inquire, openDialog } from "../state/dialogs";
import { tidy } from "../state/edits";
import { redo, undo, useHistory } from "../state/history";
import { comeBackTo } from "../state/navigation";
import { chooseFiles } from "../state/uploads";
import { Button, IconButton } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { ROLE_ICONS } from "../ui/RoleIcon";
import { bringIntoView, fitAll, useCamera, zoomBy } from "./camera";
import { foldAll, unfoldAll } from "./folds";
import { overlap } from "./geometry";
import { isBlank } from "./layout";

async function addToKnowledge() {
  const { items } = await api.knowledge();
  inquire({
    title: t("Knowledge bases"),
    warning: t("Any conversation can read a knowledge base. This one will."),
    label: t("Name"),
    action: t("Choose files"),
    required: true,
    options: items.map((base) => base.name),
    answer: chooseFiles,
  });
}

export function Toolbar() {
  const { done, undone } = useHistory();
  const layout = useCanvas(layoutOf);
  const anyFolded = layout.folds.length > 0;
  const refold = () => {
    if (anyFolded) unfoldAll();
    else foldAll();
    bringIntoView(useCanvas.getState().focus);
  };
  return (
    <div className="toolbar floating" role="toolbar" aria-label={t("Map tools")}>
      <Menu
        icon={Plus}
        label={t("Add")}
        items={[
          ...materials.map((kind) => ({
            icon: ROLE_ICONS[kind],
            label: roleName(kind),
            run: () => openDialog({ name: "add", kind }),
          })),
          { icon: Upload, label: t("Files…"), run: () => chooseFiles() },
          { icon: Library, label: t("Files for a knowledge base…"), run: addToKnowledge },
        ]}
      />
      <hr />
      <IconButton icon={Undo2} label={t("Undo")} disabled={!done.length} onClick={undo} />
      <IconButton icon={Redo2} label={t("Redo")} disabled={!undone.length} onClick={redo} />
      <hr />
      <Button icon={anyFolded ? ChevronsUpDown : ChevronsDownUp} onClick={refold}>
        {anyFolded ? t("Unfold all") : t("Fold all")}
      </Button>
      <Button icon={LayoutGrid} disabled={!layout.placed.length} onClick={tidy}>
        {t("Tidy")}
      </Button>
    </div>
  );
}

export function ZoomControls() {
  const percent = useCamera((camera) => Math.round(camera.zoom * 100));
  return (
    <div className="zoom floating">
      <IconButton icon={Minus} label={t("Zoom out")} onClick={() => zoomBy(1 / 1.4)} />
      <span>{percent}%</span>
      <IconButton icon={Plus} label={t("Zoom in")} onClick={() => zoomBy(1.4)} />
      <IconButton icon={Maximize} label={t("Fit the map")} onClick={fitAll} />
    </div>
  );
}

/** The viewport never moves by itself, so when the conversation is out of sight, this says so. */
export function WayBack() {
  const { places, cards, folds } = useCanvas(layoutOf);
  const focus = useCanvas((canvas) => canvas.focus);
  const [first = folds[0]?.hidden[0]?.id] = cards.keys();
  const id = places.get(focus) ? focus : first;
  const place = id && places.get(id);
  const lost = useCamera(({ visible }) => place && visible.width > 0 && !overlap(visible, place));
  if (!id || !lost) return null;
  return (
    <Button className="way-back floating" icon={LocateFixed} onClick={() => comeBackTo(id)}>
      {t("Show where I am")}
    </Button>
  );
}

export function EmptyMap() {
  if (useCanvas((canvas) => !isBlank(layoutOf(canvas)))) return null;
  return (
    <div className="empty">
      <h2>{t("Your conversation will appear here")}</h2>
      <p>{t("Send a message, add a note, or drop documents and chat exports on this page.")}</p>
    </div>
  );
}
