import { ApiError, api } from "../api/client";
import { type Change, followChanges } from "../api/streams";
import { followAnswers } from "./answers";
import { closeCanvas, openCanvas, refresh, useCanvas } from "./canvas";
import { followSession } from "./draft";
import { coalesced } from "./helpers";
import { messageOf, notify } from "./notices";
import { usePrefs } from "./prefs";
import { followDraft } from "./preview";
import { listSessions, sessionInAddress, useSessions } from "./sessions";

const LIST_INTERVAL = 500;

/** Connects the page's state to the server and to the address bar. */
export async function start() {
  // Actions let their failures rise, and the user hears of them here.
  window.addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    if (ApiError.is(event.reason, 401)) useSessions.setState({ signedOut: true });
    else notify({ text: messageOf(event.reason), failed: true });
  });
  window.addEventListener("hashchange", route);
  followSession();
  followDraft();
  followAnswers();
  // What was written while a session was on its way has been announced already.
  useCanvas.subscribe(({ opening }, before) => before.opening && !opening && refresh());
  route();
  listSessions();
  useSessions.setState({ settings: await api.settings() });
  followChanges(onChange, (offline) => useSessions.setState({ offline }));
}

async function route() {
  if (!sessionInAddress()) {
    const first = await firstSession();
    if (sessionInAddress()) return;
    if (!first) return closeCanvas();
    history.replaceState(null, "", `#${first}`);
  }
  await openCanvas(sessionInAddress());
}

/** The latest session; if that is an example, the one in the reader's language. */
async function firstSession() {
  await listSessions();
  const sessions = useSessions.getState().sessions?.filter((session) => !session.archived) ?? [];
  const example = sessions.find(({ name }) => name === `example-${usePrefs.getState().language}`);
  return (example && sessions[0]?.name.startsWith("example-") ? example : sessions[0])?.id;
}

const relist = coalesced(async () => {
  await listSessions();
  await new Promise((resolve) => setTimeout(resolve, LIST_INTERVAL));
});

function onChange(change: Change) {
  const { session, opening } = useCanvas.getState();
  relist();
  if (!session && !opening) route();
  else if (change.type === "ready") refresh();
  else if (change.id !== session?.id) return;
  else if (change.type === "deleted" || change.version !== session.version) refresh();
}
