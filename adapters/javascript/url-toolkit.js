// url-toolkit, the resolver of hls.js. It follows RFC 1808, and gives the authority in one piece.
const toolkit = require("url-toolkit");

const adapter = {
  traits: ["no-userinfo", "no-host", "no-port"],
  refuses: (error) => /^Error trying to parse/.test(error.message),
  parse(input) {
    const parts = toolkit.parseURL(input);
    if (!parts) throw new Refusal("it gives no result");
    return {
      scheme: lessColon(parts.scheme),
      path: parts.path, // less the `;parameters` of the last segment, as in Python's urlparse
      query: after("?", parts.query),
      fragment: after("#", parts.fragment),
      href: toolkit.buildURLFromParts(parts),
    };
  },
  join: (base, input) => toolkit.buildAbsoluteURL(base, input),
};
