import { useState } from "react";
import { api } from "../api/client";
import type { Hit } from "../api/types";
import { t } from "../i18n";
import { roleName } from "../i18n/names";
import { laneLabel } from "../map/lanes";
import { plain } from "../markdown/plain";
import { openCanvas, sessionId, show, treeOf, useCanvas } from "../state/canvas";
import { closeDialog } from "../state/dialogs";
import { goTo } from "../state/navigation";
import { titleOf, useSessions } from "../state/sessions";
import { step } from "../ui/Menu";
import { Modal } from "../ui/Modal";
import { Tabs } from "../ui/Tabs";
import { isEnter, splitAt } from "../ui/text";
import { useFetched, useSettled } from "../ui/useFetched";

async function open({ session, node }: Hit, find: string) {
  closeDialog();
  if (session !== sessionId()) {
    history.pushState(null, "", `#${session}`);
    await openCanvas(session);
  }
  if (session !== sessionId()) return;
  goTo(node);
  if (useCanvas.getState().nodes.get(node)?.kind !== "message")
    show({ tab: "reader", session, node, find });
}

export function SearchDialog() {
  const [typed, setTyped] = useState("");
  const [scope, setScope] = useState<"here" | "all">(sessionId() ? "here" : "all");
  const query = useSettled(typed.trim(), 80);
  const find = async (words: string) =>
    (await (scope === "here" ? api.search(sessionId(), words) : api.searchAll(words))).items;
  const found = useFetched(() => (query ? find(query) : null), [query, scope]);
  const hits = query ? found : undefined;
  // The list may still be that of the words typed before.
  const openFirst = async (words: string) => {
    const [first] = await find(words);
    if (first) await open(first, words);
  };
  return (
    <Modal wide title={t("Search")}>
      <search onKeyDown={step}>
        <input
          data-first
          type="search"
          aria-label={t("Search")}
          placeholder={t("Words from any branch, note or document")}
          maxLength={1000}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onKeyDown={(event) => isEnter(event) && openFirst(typed.trim())}
        />
        {hits?.length === 0 && <p className="hint">{t("Nothing matches.")}</p>}
        <ul className="hits" aria-label={t("Results")}>
          {hits?.map((hit) => (
            <li key={hit.session + hit.node}>
              <button type="button" onClick={() => open(hit, query)}>
                <Whereabouts hit={hit} />
                <Snippet text={hit.snippet} query={query} />
              </button>
            </li>
          ))}
        </ul>
      </search>
      {sessionId() && (
        <Tabs
          tabs={{ here: t("This conversation"), all: t("All conversations") }}
          current={scope}
          onChange={setScope}
        />
      )}
    </Modal>
  );
}

function Whereabouts({ hit }: { hit: Hit }) {
  const session = useSessions((state) => state.sessions?.find(({ id }) => id === hit.session));
  const canvas = useCanvas();
  const node = canvas.nodes.get(hit.node);
  const lane = treeOf(canvas).laneOf.get(hit.node);
  const parts = node
    ? [roleName(node.role), node.title || (lane && laneLabel(lane, canvas.labels))]
    : [session && titleOf(session)];
  return <small>{parts.filter(Boolean).join(" · ")}</small>;
}

function Snippet({ text, query }: { text: string; query: string }) {
  const [before, match, after] = splitAt(query, plain(text));
  return (
    <span>
      {before}
      <mark>{match}</mark>
      {after}
    </span>
  );
}
