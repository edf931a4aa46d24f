// @ts-check
const { LanguageClient } = require("vscode-languageclient/node");

const client = new LanguageClient(
  "bytespec",
  { command: "bytespec", args: ["lsp"] },
  { documentSelector: [{ language: "bspec" }] },
);

/** @returns {Promise<void>} */
exports.activate = () => client.start();

/** @returns {Promise<void>} */
exports.deactivate = () => client.stop();
