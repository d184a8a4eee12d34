import { create } from "zustand";
import { api } from "../api/client";
import type { Schemas, Session, Settings } from "../api/types";
import { t } from "../i18n";
import { refresh } from "./canvas";
import { coalesced } from "./helpers";

const PAGE = 100;

interface Sessions {
  /** Null until the first page has arrived. */
  sessions: Session[] | null;
  pages: number;
  more: boolean;
  settings: Settings | null;
  signedOut: boolean;
  offline: boolean;
}

export const useSessions = create<Sessions>(() => ({
  sessions: null,
  pages: 1,
  more: false,
  settings: null,
  signedOut: false,
  offline: false,
}));

export const listSessions = coalesced(async () => {
  const sessions: Session[] = [];
  let cursor: string | undefined;
  for (let page = 0; page < useSessions.getState().pages && (cursor || !page); page++) {
    const { items, next } = await api.sessions(PAGE, cursor);
    sessions.push(...items);
    cursor = next ?? undefined;
  }
  useSessions.setState({ sessions, more: Boolean(cursor) });
});

export function listMoreSessions() {
  useSessions.setState(({ pages }) => ({ pages: pages + 1 }));
  return listSessions();
}

export const titleOf = (session: Session) => session.title || t("New conversation");

export const projectsOf = (sessions: Session[] | null) =>
  [...new Set(sessions?.map((session) => session.project))].filter(Boolean);

/** The address names the open session, so reloading and the Back button work. */
export const sessionInAddress = () => location.hash.slice(1);

export function goToSession(id: string) {
  location.hash = id;
}

export async function createSession(project = "") {
  const session = await api.createSession({ project });
  goToSession(session.id);
  await listSessions();
  return session;
}

export async function updateSessions(ids: string[], patch: Schemas["SessionEdit"]) {
  for (const id of ids) await api.updateSession(id, patch);
  await Promise.all([listSessions(), refresh()]);
}

export async function deleteSession(id: string) {
  await api.deleteSession(id);
  await Promise.all([listSessions(), refresh()]);
}
