import createClient from "openapi-fetch";
import { t } from "../i18n";
import { coded } from "../i18n/coded";
import type { paths } from "./schema";
import type {
  Coded,
  Draft,
  Edge,
  ExportQuery,
  NewNode,
  Placement,
  Removed,
  Schemas,
} from "./types";

export class ApiError extends Error {
  constructor(
    readonly coded: Coded,
    readonly status = 0,
  ) {
    super(coded.text);
  }

  static is = (error: unknown, status: number) =>
    error instanceof ApiError && error.status === status;

  /** For `catch`: one status means "nothing", and any other still fails. */
  static ignore = (status: number) => (error: unknown) => {
    if (!ApiError.is(error, status)) throw error;
    return undefined;
  };
}

/** `fetch`, failing with the server's own words. */
export async function send(request: Request): Promise<Response> {
  const response = await fetch(request).catch(() => {
    throw new ApiError(coded(t("The server cannot be reached.")));
  });
  if (response.ok) return response;
  const failure: Schemas["Failure"] | null = await response.json().catch(() => null);
  const error = failure?.error;
  throw new ApiError(coded(error?.message ?? `HTTP ${response.status}`, error), response.status);
}

const { GET, POST, PUT, PATCH, DELETE } = createClient<paths>({ fetch: send });

/** openapi-fetch widens tuples to arrays. The API's only arrays of numbers are pairs. */
type WithPairs<T> = T extends number[]
  ? [number, number]
  : T extends object
    ? { [Key in keyof T]: WithPairs<T[Key]> }
    : T;

const data = async <Data>(result: Promise<{ data?: Data }>) =>
  (await result).data as WithPairs<Data>;
const at = <Path>(path: Path) => ({ params: { path } });

export const api = {
  sessions: (limit: number, cursor?: string) =>
    data(GET("/api/sessions", { params: { query: { limit, cursor } } })),
  createSession: (body: Schemas["NewSession"]) => data(POST("/api/sessions", { body })),
  updateSession: (session: string, body: Schemas["SessionEdit"]) =>
    PATCH("/api/sessions/{session}", { ...at({ session }), body }),
  deleteSession: (session: string) => DELETE("/api/sessions/{session}", at({ session })),
  knowledge: () => data(GET("/api/knowledge")),
  changes: (session: string, since: number) =>
    data(
      GET("/api/sessions/{session}/changes", { params: { path: { session }, query: { since } } }),
    ),
  renameTopic: (session: string, topic: string, label: string) =>
    PATCH("/api/sessions/{session}/topics/{topic}", { ...at({ session, topic }), body: { label } }),
  searchAll: (q: string) => data(GET("/api/search", { params: { query: { q, limit: 50 } } })),
  search: (session: string, q: string) =>
    data(
      GET("/api/sessions/{session}/search", {
        params: { path: { session }, query: { q, limit: 50 } },
      }),
    ),

  node: (session: string, node: string) =>
    data(GET("/api/sessions/{session}/nodes/{node}", at({ session, node }))),
  readNodes: (session: string, ids: string[]) =>
    data(POST("/api/sessions/{session}/nodes/read", { ...at({ session }), body: { ids } })),
  addNode: (session: string, body: NewNode) =>
    data(POST("/api/sessions/{session}/nodes", { ...at({ session }), body })),
  updateNode: (session: string, node: string, body: Schemas["NodeEdit"]) =>
    data(PATCH("/api/sessions/{session}/nodes/{node}", { ...at({ session, node }), body })),
  arrange: (session: string, items: Placement[]) =>
    PATCH("/api/sessions/{session}/nodes", { ...at({ session }), body: { items } }),
  deleteNode: (session: string, node: string) =>
    data(DELETE("/api/sessions/{session}/nodes/{node}", at({ session, node }))),
  restoreNode: (session: string, body: Removed) =>
    POST("/api/sessions/{session}/nodes/{node}/restore", {
      ...at({ session, node: body.node.id }),
      body,
    }),
  link: (session: string, body: Edge) =>
    POST("/api/sessions/{session}/edges", { ...at({ session }), body }),
  unlink: (session: string, query: Edge) =>
    DELETE("/api/sessions/{session}/edges", { params: { path: { session }, query } }),

  memories: (session: string, focus: string, cursor: number) =>
    data(
      GET("/api/sessions/{session}/memories", {
        params: { path: { session }, query: { focus, cursor } },
      }),
    ),
  addMemory: (session: string, body: Schemas["NewMemory"]) =>
    data(POST("/api/sessions/{session}/memories", { ...at({ session }), body })),
  updateMemory: (session: string, memory: string, body: Schemas["MemoryEdit"]) =>
    data(PATCH("/api/sessions/{session}/memories/{memory}", { ...at({ session, memory }), body })),
  deleteMemory: (session: string, memory: string) =>
    DELETE("/api/sessions/{session}/memories/{memory}", at({ session, memory })),

  context: (session: string, body: Draft) =>
    data(POST("/api/sessions/{session}/context", { ...at({ session }), body })),
  why: (session: string, node: string, body: Draft) =>
    data(POST("/api/sessions/{session}/context/why/{node}", { ...at({ session, node }), body })),
  prompt: (session: string, node: string) =>
    data(GET("/api/sessions/{session}/nodes/{node}/prompt", at({ session, node }))),
  ask: (session: string, body: Draft) =>
    data(POST("/api/sessions/{session}/ask", { ...at({ session }), body })),
  regenerate: (session: string, node: string, budget: Draft["budget"]) =>
    data(
      POST("/api/sessions/{session}/nodes/{node}/regenerate", {
        ...at({ session, node }),
        body: { budget },
      }),
    ),
  stop: (session: string, generation: string) =>
    POST("/api/sessions/{session}/generations/{generation}/stop", at({ session, generation })),

  settings: () => data(GET("/api/settings")),
  saveSettings: (body: Schemas["ModelChoice"]) => data(PUT("/api/settings", { body })),
  testSettings: (body: Schemas["ModelChoice"]) => data(POST("/api/settings/test", { body })),

  chooseFiles: (body: Schemas["Offer"]) => data(POST("/api/import/choose", { body })),
  revertNode: (session: string, node: string, version: number) =>
    POST("/api/sessions/{session}/nodes/{node}/revert", {
      ...at({ session, node }),
      body: { version },
    }),
  exportFile: (session: string, query: ExportQuery) =>
    GET("/api/sessions/{session}/export", {
      params: { path: { session }, query },
      parseAs: "blob",
    }),
};
