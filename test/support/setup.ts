import fc from "fast-check";

fc.configureGlobal({ seed: 20_260_101 });

// Tests may be run by an agent inside a guarded gateway, and must not act on it.
for (const name of Object.keys(process.env)) {
  if (/^(OPENCLAW_|LLM_STREAM_GUARD|SAFE_EXEC_|SUDO_|FORCE_COLOR)/.test(name)) delete process.env[name];
}
