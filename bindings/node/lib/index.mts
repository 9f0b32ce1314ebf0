// One copy of the code serves both module systems, so objects from one fit the other.
export { Engine, Session, ToolCall } from "./index.js";
export type * from "./index.js";
