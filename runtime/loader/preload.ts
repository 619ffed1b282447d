// What the injected block loads, from APP/llm_stream_guard/.
import path from "node:path";
import { install } from "./install.ts";

install({ app: path.dirname(__dirname), folder: __dirname, loader: "block" });
