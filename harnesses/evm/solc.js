// Answers each line of solc's standard JSON input with a line of its output. Usage: node solc.js SOLC_PACKAGE
"use strict";

const solc = require(process.argv[2]);

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (request) => process.stdout.write(solc.compile(request) + "\n"));
