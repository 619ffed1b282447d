// The default of `heavyWork.programs`: programs whose healthy work is long, silent and hungry for memory.

const COMPILERS = `cc c++ gcc g++ cc1* f951 gfortran lto1 as clang* flang* llc opt rustc rustdoc clippy-driver compile
  cgo zig swiftc swift-frontend ghc ocamlopt nvcc cicc ptxas javac kotlinc scalac gradle* maven plexus sbt* native-image
  csc tsc tsgo tsserver vue-tsc typescript eslint mypy pyright cython nuitka wasm-opt *latex`;
const LINKERS = "ld ld64 lld lld-link mold link collect2";
const BUNDLERS = "esbuild webpack* rollup rolldown vite parcel rspack turbopack next* nuxt ng tsup swc terser babel";
const ENCODERS = `ffmpeg x264 x265 aomenc SvtAv1EncApp HandBrakeCLI magick convert cwebp avifenc oxipng blender
  tesseract xz lzma zstd gzip pigz bzip2 brotli 7z* zip git sort openssl ssh-keygen`;
const MODEL_SERVERS = "ollama* llama* vllm* sglang* mlx_lm* local-ai koboldcpp text-generation-* whisper* torchrun";
/** A kill would leave half an install. npm is matched by its process title, which leaves out `npm run`. */
const INSTALLERS = "npm install*,npm i,npm i *,npm ci,pip,conda,mamba,micromamba,apt,apt-get,dpkg".split(",");

const ONE_WORD = [COMPILERS, LINKERS, BUNDLERS, ENCODERS, MODEL_SERVERS].join(" ").split(/\s+/);

export const HEAVY_PROGRAMS = [...ONE_WORD, ...INSTALLERS];
