import { create } from "zustand";
import type { Material } from "../api/types";

export interface Question {
  title: string;
  action: string;
  /** With a label the dialog asks for a line of text; without, only for consent. */
  label?: string;
  value?: string;
  required?: boolean;
  options?: string[];
  warning?: string;
  answer: (value: string) => unknown;
}

type Dialog =
  | { name: "settings" | "search" | "help" }
  | { name: "question"; question: Question }
  | { name: "add"; kind: Material; position?: [number, number] }
  | { name: "edit"; id: string }
  | { name: "link"; source: string; target: string };

export const useDialog = create<{ dialog: Dialog | null }>(() => ({ dialog: null }));

export const openDialog = (dialog: Dialog) => useDialog.setState({ dialog });
export const closeDialog = () => useDialog.setState({ dialog: null });
export const inquire = (question: Question) => openDialog({ name: "question", question });
