import type { Policy } from "../reply/policy.ts";
import type { Pass } from "./conversation.ts";

/** Takes the loops out of the replies that the guard has cut, unless it only observes this model. */
export const collapsePasses = ({ mode = "on" }: Policy): Pass[] => (mode === "on" ? [collapse] : []);

const collapse: Pass = (conversation) => conversation.collapse();
