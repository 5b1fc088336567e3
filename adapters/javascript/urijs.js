// URI.js, the npm package urijs.
const URI = require("urijs");

// Pair by pair, because the object that it returns forgets their order.
// Each keeps its `&`, since a `?` is dropped only at the start.
const pairs = (query) => query.split(/(?=&)/).flatMap((one) => Object.entries(URI.parseQuery(one, true)));

const components = (uri) => ({
  scheme: uri.protocol() || null,
  userinfo: uri.userinfo() || null, // decoded and escaped again: there is no raw accessor
  host: bracketed(uri.hostname()) || null,
  port: uri.port() || null,
  path: uri.path(),
  query: uri.query() || null,
  fragment: uri.fragment() || null,
  params: pairs(uri.query()),
  href: uri.toString(),
});

const SETTERS = { scheme: "protocol", user: "username", host: "hostname", segment: "segmentCoded" };

function build(input, component, value) {
  const uri = new URI(input);
  if (/\p{Cs}/u.test(value)) return null;
  if (component === "query") return components(uri.query({ k: value }));
  if (component === "fragment") return components(uri.fragment(URI.encode(value))); // URL text
  return uri.is("urn") ? null : components(uri[SETTERS[component] ?? component](value));
}

const adapter = {
  traits: ["empty-is-absent"],
  refuses: (error) => error instanceof TypeError && /^(Protocol|Hostname|Port) /.test(error.message),
  parse: (input) => components(new URI(input)),
  join(base, input) {
    const reference = new URI(input);
    return reference.is("urn") ? null : components(reference.absoluteTo(base)); // not meant for one
  },
  build,
};
