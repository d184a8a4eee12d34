import { EyeOff, Pin } from "lucide-react";
import type { NodeBrief } from "../api/types";
import { t } from "../i18n";
import { toggleState } from "../state/edits";
import { Button, IconButton } from "../ui/Button";

export function StateButtons({ nodes, labelled }: { nodes: NodeBrief[]; labelled?: boolean }) {
  const toggles = [
    { state: "pinned", icon: Pin, label: t("Pin"), title: t("Pin: always send this") },
    { state: "muted", icon: EyeOff, label: t("Mute"), title: t("Mute: never send this") },
  ] as const;
  return toggles.map(({ state, icon, label, title }) => {
    const ids = nodes.map((node) => node.id);
    const props = {
      icon,
      title,
      "aria-pressed": nodes.every((node) => node.state === state),
      onClick: () => toggleState(ids, state),
    };
    return labelled ? (
      <Button key={state} {...props}>
        {label}
      </Button>
    ) : (
      <IconButton key={state} label={label} {...props} />
    );
  });
}
