// Writes bundle.cpp, which defines what tools/cli/viewer/bundle.h declares. cmake/viewer.cmake runs it.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { outputFiles, metafile } = await build({
  entryPoints: ["src/main.tsx", "src/style/main.css"],
  outdir: "out",
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "none",
  metafile: true,
  write: false,
});

/** Every report is a copy of the libraries in it, so it carries their licences. */
function licences() {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  const used = inputs.filter(([, input]) => input.bytesInOutput > 0);
  const names = new Set(used.flatMap(([path]) => /^node_modules\/((@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
  const texts = [...names].map((name) => `${name}\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);
  return `/*\n${texts.join("\n").replaceAll("\r", "")}*/\n`;
}

function asset(name, text) {
  const hash = createHash("sha256").update(text).digest("base64");
  return `const Asset ${name}{R"elsewise(${text})elsewise"sv, "sha256-${hash}"};`;
}

const output = (ending) => outputFiles.find((file) => file.path.endsWith(ending)).text;

writeFileSync(
  "bundle.cpp",
  `#include "tools/cli/viewer/bundle.h"
using namespace std::string_view_literals;
namespace elsewise::viewer {
${asset("script", output(".js") + licences())}
${asset("style", output(".css"))}
}
`,
);
