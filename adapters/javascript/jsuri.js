// jsuri, which refuses nothing.
const Uri = require("jsuri");

const components = (uri) => ({
  scheme: uri.protocol() || null,
  userinfo: uri.userInfo() || null,
  host: uri.host() || null,
  port: uri.port() || null,
  path: uri.path(),
  query: after("?", uri.query()), // written anew from the pairs: there is no raw accessor
  fragment: uri.anchor() || null,
  params: uri.queryPairs,
  href: uri.toString(),
});

const SETTERS = { scheme: "protocol", fragment: "anchor" };

function build(input, component, value) {
  const uri = new Uri(input);
  const text = asUrlText(component, value);
  if (text === null || component === "segment") return null;
  if (component === "query") {
    uri.query("");
    uri.addQueryParam("k", value);
  } else if (component !== "fragment" && !uri.host()) {
    return null;
  } else if (component === "user" || component === "password") {
    uri.userInfo(withCredential(uri.userInfo(), component, text));
  } else {
    uri[SETTERS[component] ?? component](text);
  }
  return components(uri);
}

const adapter = {
  traits: ["empty-is-absent"],
  parse: (input) => components(new Uri(input)),
  build,
};
