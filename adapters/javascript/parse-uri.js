// parse-uri, in its default mode.
const parseUri = require("parse-uri");

const adapter = {
  traits: ["empty-is-absent"],
  parse(input) {
    const url = parseUri(input);
    if (!url) throw new Refusal("it gives no result");
    return {
      scheme: lessColon(url.protocol),
      userinfo: url.userInfo || null,
      host: url.hostname || null,
      port: url.port || null,
      path: url.pathname,
      query: after("?", url.search),
      fragment: after("#", url.hash),
      params: url.searchParams && [...url.searchParams],
    };
  },
};
