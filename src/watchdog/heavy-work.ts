// Programs whose healthy work looks like a runaway: long, silent, and growing.
import path from "node:path";

const COMPILERS = `cc c++ gcc g++ cc1* f951 gfortran lto1 as clang* flang* llc opt rustc rustdoc clippy-driver compile
  cgo zig swiftc swift-frontend ghc ocamlopt nvcc cicc ptxas javac kotlinc scalac gradle* maven plexus sbt* native-image
  csc tsc tsgo tsserver vue-tsc typescript eslint mypy pyright cython nuitka wasm-opt *latex`;
const LINKERS = "ld ld64 lld lld-link mold link collect2";
const BUNDLERS = "esbuild webpack* rollup rolldown vite parcel rspack turbopack next* nuxt ng tsup swc terser babel";
const ENCODERS = `ffmpeg x264 x265 aomenc SvtAv1EncApp HandBrakeCLI magick convert cwebp avifenc oxipng blender
  tesseract xz lzma zstd gzip pigz bzip2 brotli 7z* zip git sort openssl ssh-keygen`;
const MODEL_SERVERS = "ollama* llama* vllm* sglang* mlx_lm* local-ai koboldcpp text-generation-* whisper* torchrun";
/** They grow as they resolve, and a kill leaves half an install. npm goes by its title, so `npm run` is not among them. */
const INSTALLERS = [
  "npm install*",
  "npm i",
  "npm i *",
  "npm ci",
  "pip",
  "conda",
  "mamba",
  "micromamba",
  "apt",
  "apt-get",
  "dpkg",
];

export const HEAVY_PROGRAMS = [
  ...[COMPILERS, LINKERS, BUNDLERS, ENCODERS, MODEL_SERVERS].join(" ").split(/\s+/),
  ...INSTALLERS,
];

const INTERPRETER = /^(node(js)?|bun|deno|python|pypy|java)[\d.]*$/i;
const INLINE_CODE = /^(-[ecp]|-pe|--eval(=.*)?|--print(=.*)?)$/s;
const TAKES_VALUE = /^(-r|--require|--import|--loader|-W|-X|-cp|-classpath|--class-path|--module-path|--add-\w+)$/;
/** As in `x86_64-linux-gnu-gcc`. */
const TARGET = "(?:\\w+-\\w+-(?:\\w+-)*)?";
/** As in `gcc-12`, `ld.gold` and `tsc.js`. */
const VERSION_OR_EXTENSION = "(?:[-_]?v?\\d[\\d.]*)?(?:\\.[a-z]\\w*)*";
/** No file's name is longer, and the bound keeps the matching quick. */
const MAX_NAME_CHARS = 255;

/** The script, module, class or archive that an interpreter was told to run. */
function scriptOf(args: string[]): string | undefined {
  for (let i = 0; i < args.length; i++) {
    const arg = args[i] ?? "";
    if (INLINE_CODE.test(arg)) return undefined;
    if (TAKES_VALUE.test(arg)) i++;
    else if (!/^[-@]|^run$/.test(arg)) return arg;
  }
  return undefined;
}

function namesOf(name: string, [program = "", ...args]: string[]): string[] {
  // A process that has set its title has it all in one argument.
  const own = [name, path.basename(program)].flatMap((text) => [text, text.split(/[ :]/)[0] ?? ""]);
  const script = INTERPRETER.test(path.basename(program)) ? scriptOf(args) : undefined;
  if (!script) return own;
  const packages = [...script.matchAll(/(?:node_modules|-packages)\/@?([^/]+)/g)].map((match) => match[1] ?? "");
  return [...own, path.basename(script), ...packages, ...(script.includes("/") ? [] : script.split("."))];
}

/** Makes a function that gives the entry of `programs` which a process matches. `*` stands for any characters. */
export function heavyWorkMatcher(programs: string[]): (name: string, argv: string[]) => string | undefined {
  const patterns = programs.map((entry) => {
    const literal = path.basename(entry.trim()).replace(/[^\w*]/g, "\\$&");
    return new RegExp(`^${TARGET}${literal.replace(/\*+/g, ".*")}${VERSION_OR_EXTENSION}$`, "i");
  });
  return (name, argv) => {
    const names = namesOf(name, argv).filter((text) => text && text.length <= MAX_NAME_CHARS);
    return programs.find((_, i) => names.some((text) => patterns[i]?.test(text)));
  };
}
