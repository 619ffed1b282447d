// Who may use an owner's chat command. To be allowed commands at all is less: any paired sender is.
import { type Json, listOf } from "../json/json.ts";

export const ADMIN_SCOPE = "operator.admin";

/** What the gateway tells a plugin of one use of its command. */
export interface CommandCall {
  /** What follows the command's name. */
  args?: string;
  channel?: string;
  senderId?: string;
  isAuthorizedSender?: boolean;
  /** The gateway's own verdict, on the releases that pass it on. */
  senderIsOwner?: boolean;
  /** For a client of the gateway itself, such as the Control UI. */
  gatewayClientScopes?: string[];
  config?: Json;
}

/** An owner is listed as `ID` or `CHANNEL:ID`. A wildcard names nobody. */
function isListed({ channel, senderId, config }: CommandCall): boolean {
  if (!senderId || senderId === "*") return false;
  const names = [senderId, `${channel}:${senderId}`].map((name) => name.toLowerCase());
  return listOf(config?.commands?.ownerAllowFrom).some((owner) => names.includes(String(owner).trim().toLowerCase()));
}

export const isFromOwner = (call: CommandCall): boolean =>
  call.isAuthorizedSender === true &&
  (call.senderIsOwner ?? (listOf(call.gatewayClientScopes).includes(ADMIN_SCOPE) || isListed(call)));
