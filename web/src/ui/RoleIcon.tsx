import { Code, FileText, Gavel, type LucideIcon, StickyNote } from "lucide-react";

export const ROLE_ICONS: Record<string, LucideIcon> = {
  note: StickyNote,
  code: Code,
  doc: FileText,
  decision: Gavel,
};

export function RoleIcon({ role }: { role: string }) {
  const Icon = ROLE_ICONS[role];
  return Icon ? <Icon /> : null;
}
