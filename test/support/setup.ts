import fc from "fast-check";
import { afterAll, vi } from "vitest";

fc.configureGlobal({ seed: 20_260_101 });

// Tests may be run by an agent inside a guarded gateway, and must not act on it.
for (const name of Object.keys(process.env)) {
  if (/^(OPENCLAW_|LLM_STREAM_GUARD|SAFE_EXEC_|SUDO_|FORCE_COLOR)/.test(name)) delete process.env[name];
}
// No test uses TLS, and Node 20 takes three times as long to start when it has these to read.
delete process.env.NODE_EXTRA_CA_CERTS;

// The next test file runs in the same process.
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
});
