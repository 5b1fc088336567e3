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

const PARTS = { user: "username", host: "hostname", path: "pathname", fragment: "hash" };

function build(input, component, value) {
  // The hash is URL text, and it has no setter for a segment.
  if (component === "segment" || (component === "fragment" && /^#|[%\t\n\r\p{Cs}]/u.test(value))) return null;
  const url = new Url(input);
  if (component === "scheme") {
    url.set("protocol", `${value}:`, !url.slashes); // unless told, it adds the slashes
  } else if (component === "query") {
    url.set("query", { k: value });
    return components({ ...url, query: Url.qs.stringify(url.query) });
  } else {
    url.set(PARTS[component] ?? component, value);
  }
  return components(url);
}

const adapter = {
  traits: ["empty-is-absent"],
  parse: (input) => components(new Url(input)),
  join: (base, input) => components(new Url(input, base)),
  build,
};
