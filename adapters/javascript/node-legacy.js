// Node's url.parse, with querystring as its query decoder.
const legacy = require("url");
const querystring = require("querystring");

// Pair by pair, because the object that it returns forgets their order.
const pairs = (query) => query.split("&").flatMap((one) => Object.entries(querystring.parse(one)));

const adapter = {
  traits: [],
  // The URIError is documented, for userinfo that does not decode.
  refuses: (error) => error instanceof URIError || /^ERR_INVALID_(URL|ARG_VALUE)$/.test(error.code),
  parse(input) {
    const url = legacy.parse(input);
    return {
      scheme: lessColon(url.protocol),
      userinfo: url.auth, // decoded: there is no raw accessor
      host: bracketed(url.hostname),
      port: url.port,
      path: url.pathname,
      query: url.query,
      fragment: after("#", url.hash),
      params: url.query ? pairs(url.query) : [],
      href: url.href,
    };
  },
  join: (base, input) => adapter.parse(legacy.resolve(base, input)),
};
