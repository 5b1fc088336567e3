// whatwg-url, the URL class of jsdom.
const whatwg = require("whatwg-url");

const adapter = {
  traits: ["empty-is-absent"],
  refuses: (error) => error.name === "TypeError" && /^Invalid (base )?URL/.test(error.message),
  parse: (input) => fromWhatwg(new whatwg.URL(input)),
  join: (base, input) => fromWhatwg(new whatwg.URL(input, base)),
  build: (input, component, value) => setWhatwg(new whatwg.URL(input), component, value),
};
