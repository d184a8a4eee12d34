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
  const [settings] = await Promise.all([api.settings(), route(), listSessions()]);
  useSessions.setState({ settings });
  followChanges(onChange, (offline) => useSessions.setState({ offline }));
}

async function route() {
  const id = sessionInAddress() || (await firstSession());
  if (!id) return closeCanvas();
  history.replaceState(null, "", `#${id}`);
  try {
    await openCanvas(id);
  } catch (error) {
    if (!ApiError.is(error, 404)) throw error;
    location.replace("#");
  }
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
  const open = useCanvas.getState().session;
  relist();
  if (change.type === "ready") refresh();
  else if (!open || change.id !== open.id) return;
  else if (change.type === "deleted") location.replace("#");
  else if (change.version !== open.version) refresh();
}
