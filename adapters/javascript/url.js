// The URL class that Node and browsers have built in.
const adapter = {
  traits: ["empty-is-absent"],
  refuses: (error) => error instanceof TypeError,
  parse: (input) => fromWhatwg(new URL(input)),
  join: (base, input) => fromWhatwg(new URL(input, base)),
  build: (input, component, value) => setWhatwg(new URL(input), component, value),
};
