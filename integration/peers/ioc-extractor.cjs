// Runs npm's ioc-extractor over the texts in a JSON Lines file.
//
//   node ioc-extractor.cjs FILE          prints how many values it found
//   node ioc-extractor.cjs FILE LIMIT    prints the lines that it finishes within LIMIT milliseconds each
const fs = require("node:fs");
const vm = require("node:vm");
const { extractIOC } = require("ioc-extractor");

const [file, limit] = process.argv.slice(2);
const lines = fs.readFileSync(file, "utf8").split("\n").filter(Boolean);

function finishes(line) {
  try {
    vm.runInNewContext("extract(text)", { extract: extractIOC, text: JSON.parse(line).text }, { timeout: Number(limit) });
    return true;
  } catch (error) {
    if (error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    return false;
  }
}

if (limit) {
  console.log(lines.filter(finishes).join("\n"));
} else {
  console.log(lines.reduce((sum, line) => sum + Object.values(extractIOC(JSON.parse(line).text)).flat().length, 0));
}
