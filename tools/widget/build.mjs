// Bundles the widget into its `built` folder, or into the folder given as an argument. `make widget` runs this.

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";

// A style sheet is imported as a string, because the widget adopts it into a shadow root.
const styleSheetsAsText = {
  name: "style-sheets-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path), { loader: "css", minify: true });
      return { contents: code.trim(), loader: "text" };
    });
  },
};

const options = {
  absWorkingDir: fileURLToPath(new URL("../../layers/core/askbook/widget", import.meta.url)),
  outdir: process.argv[2] ?? "built",
  bundle: true,
  minify: true,
  target: "es2022",
  plugins: [styleSheetsAsText],
};

await build({ ...options, entryPoints: { widget: "src/main.js" }, format: "iife" });
await build({ ...options, entryPoints: { study: "src/study/main.js" }, format: "esm" });
