// node scripts/embed.mjs OUT.cpp FILE...: writes the files as string literals, which every target's compiler takes.
import fs from 'node:fs';
import path from 'node:path';

const [output, ...files] = process.argv.slice(2);
const escaped = (file) => fs.readFileSync(file, 'latin1').replace(/[^ -~]|["\\?]/g, (c) => `\\${c.charCodeAt(0).toString(8).padStart(3, '0')}`);
const lines = files.map((file) => `  if (name == "${path.basename(file)}") return {"${escaped(file)}", ${fs.statSync(file).size}};`);
fs.writeFileSync(output, `#include <string_view>
namespace smelt::server {
std::string_view contentOfPage(std::string_view name) {
${lines.join('\n')}
  return {};
}
}
`);
