/** Names for the server's shapes. `npm run types` generates the schema from its OpenAPI document. */

import type { components, operations } from "./schema";

export type Schemas = components["schemas"];

export type Changes = Schemas["Changes"];
export type Coded = Schemas["Coded"];
export type Context = Schemas["Context"];
export type Draft = Schemas["Draft"];
export type Edge = Schemas["Edge"];
export type Excluded = Schemas["Excluded"];
export type FileReport = Schemas["FileReport"];
export type Generation = Schemas["Generation"];
export type Hit = Schemas["Hit"];
export type Memory = Schemas["Memory"];
export type NewNode = Schemas["NewNode"];
export type Node = Schemas["Node"];
export type NodeBrief = Schemas["NodeBrief"];
export type Placement = Schemas["Placing"];
export type Prompt = Schemas["Prompt"];
export type Removed = Schemas["Removed"];
export type Replaced = Schemas["Replaced"];
export type Session = Schemas["Session"];
export type Settings = Schemas["Settings"];
export type Trace = Schemas["Trace"];
export type TraceItem = Schemas["TraceItem"];

export type Relation = Edge["relation"];
export type Material = Exclude<Node["kind"], "message" | "memory">;
export type Span = NonNullable<TraceItem["spans"]>[number];
export type Existing = NonNullable<operations["import_file"]["parameters"]["query"]["existing"]>;
export type ExportQuery = NonNullable<operations["export_session"]["parameters"]["query"]>;
export type Layer =
  "fixed" | "task" | "pins" | "facts" | "linked" | "summary" | "window" | "recall";

export const materials: Material[] = ["note", "code", "doc", "decision"];

/** As a focus or a parent: before the first message. */
export const ROOT = "root";
