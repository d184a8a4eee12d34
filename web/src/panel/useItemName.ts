import type { TraceItem } from "../api/types";
import { nameOf } from "../markdown/plain";
import { useCanvas } from "../state/canvas";

/** What to call a piece of a prompt, which may be a memory or come from another session. */
export function useItemName({ node, session, source, preview }: TraceItem): string {
  const title = useCanvas((canvas) => {
    const brief = canvas.nodes.get(node ?? "");
    return brief?.kind === "message" ? undefined : brief?.title;
  });
  return [session ? source : title, nameOf({ preview })].filter(Boolean).join(" · ") || source;
}
