// tldts, which finds only the host.
const tldts = require("tldts");

const adapter = {
  traits: ["no-scheme", "no-userinfo", "no-port", "no-path", "no-query", "no-fragment"],
  parse: (input) => ({ host: bracketed(tldts.getHostname(input)) }),
};
