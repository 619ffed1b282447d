import { integer, section, words } from "./fields.ts";

export const alert = section({
  command: words(
    [],
    "A program and its arguments, run with the event's JSON as one more argument on each loop that is cut, kill and crash loop.",
  ),
  perHour: integer(6, "Most alerts in an hour, for each of those three kinds.", { max: 1000 }),
});
