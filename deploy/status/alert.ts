import { lastAlertResult } from "../../src/store/alert-result.ts";
import type { Check, Remark } from "./section.ts";
import { ok, warning } from "./section.ts";

const TRY_IT = "To see what it prints: llm-stream-guard alert test";
const ONLY_IN_GATEWAY = "It has passed a test since. The gateway has its own PATH and variables, so give full paths.";

export const checkAlert: Check = ({ state, settings, redact }) => {
  const { command } = settings.alert;
  const program = command[0] && redact(command[0]);
  const [lastAlert, lastTest] = (["guard", "test"] as const).map((source) => lastAlertResult(state, source, command));
  const isTestNewer = lastTest && lastTest.time > (lastAlert?.time ?? "");

  function remark(): Remark {
    if (lastAlert?.failure) {
      const next = isTestNewer && !lastTest.failure ? ONLY_IN_GATEWAY : TRY_IT;
      return warning(`the last alert, at ${lastAlert.time}, failed: ${program} ${lastAlert.failure}`, next);
    }
    if (isTestNewer && lastTest.failure)
      return warning(`the test at ${lastTest.time} failed: ${program} ${lastTest.failure}`, TRY_IT);
    const last = isTestNewer ? lastTest : lastAlert;
    return ok(`${program}, ${last ? `last run at ${last.time}` : "not run yet"}`);
  }

  const facts = { program, lastAlert, lastTest };
  return { name: "alert", title: "Alert command", facts, remarks: program ? [remark()] : [] };
};
