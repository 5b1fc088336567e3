// url-parse, which refuses nothing.
const Url = require("url-parse");

// The decoder returns an object, which moves numeric names to the front. The order is the query's.
function pairs(query) {
  const values = Url.qs.parse(query);
  const names = query.split("&").flatMap((one) => Object.keys(Url.qs.parse(one)));
  return [...new Set(names)].map((name) => [name, values[name]]);
}

function components(url) {
  return {
    scheme: lessColon(url.protocol),
    userinfo: url.password ? `${url.username}:${url.password}` : url.username || null,
    host: url.hostname,
    port: url.port || null,
    path: url.pathname,
    query: after("?", url.query),
    fragment: after("#", url.hash),
    params: url.query ? pairs(url.query) : [],
    href: url.href,
  };
}

const adapter = {
  traits: ["empty-is-absent"],
  parse: (input) => components(new Url(input)),
  join: (base, input) => components(new Url(input, base)),
};
