// The URL class of core-js, the polyfill that Babel adds. It gives Node's own while that is in sight.
const NodeUrl = globalThis.URL;
delete globalThis.URL;
const Url = require("core-js-pure/features/url");
globalThis.URL = NodeUrl;

const adapter = {
  traits: ["empty-is-absent"],
  refuses: (error) => error.name === "TypeError" && /^Invalid (scheme|authority|host|port)/.test(error.message),
  parse: (input) => fromWhatwg(new Url(input)),
  join: (base, input) => fromWhatwg(new Url(input, base)),
  build: (input, component, value) => setWhatwg(new Url(input), component, value),
};
