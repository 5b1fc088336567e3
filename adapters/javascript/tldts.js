// tldts, which finds only the host.
const tldts = require("tldts");

// It takes any other text, such as `a.example/x` or `u@a.example`, for a bare host, as it is meant to.
const AS_A_URL = /^[\0- ]*([/\\]|(https?|wss?|ftp):|[^/?#:]*:\/\/)/i;

const adapter = {
  traits: ["no-scheme", "no-userinfo", "no-port", "no-path", "no-query", "no-fragment"],
  parse: (input) => (AS_A_URL.test(input) ? { host: bracketed(tldts.getHostname(input)) } : null),
};
