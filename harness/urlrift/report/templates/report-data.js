// The page's data, and what the filters ask of a finding. html_data.py packs it.
const byId = (id) => document.getElementById(id);
const data = unpacked(...JSON.parse(byId("data").textContent));
const SEVERITIES = ["cosmetic", "low", "medium", "high"];

function unpacked(root, table) {
  const shared = [];
  const unpack = (value) => {
    if (value < 0 && typeof value === "number") return (shared[~value] ??= unpack(table[~value]));
    if (Array.isArray(value)) return value.map(unpack);
    if (!value || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unpack(item)]));
  };
  return unpack(root);
}

function remembered(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

// A parser is its seat on the panel. A set of them is a BigInt with a bit for each seat.
const setOf = remembered((hex) => BigInt(`0x${hex}`));
const bitOf = data.parsers.map((_, seat) => 1n << BigInt(seat));
const has = (set, seat) => (set & bitOf[seat]) !== 0n;
const seatsIn = remembered((set) => [...bitOf.keys()].filter((seat) => has(set, seat)));

// A rift: on one case, each of `ours` differs from each of `theirs`, or is at fault on its own.
// An incidental one shows on the finding's own case, but has another cause.
const riftsOf = remembered((finding) => finding.cases.flatMap(({ case: text, parts }) =>
  parts.flatMap(([component, kind, rifts, values]) => rifts.map(([severity, ours, theirs, isIncidental]) =>
    ({ text, component, kind, severity, values, isIncidental, ours: setOf(ours), theirs: setOf(theirs) }))))
  .filter((rift) => rift.severity !== "cosmetic" || finding.severity === "cosmetic"));

const riftsOn = (finding, component) => riftsOf(finding).filter((rift) => !component || rift.component === component);
const opposite = ({ ours, theirs }, seat) => (has(ours, seat) ? theirs : has(theirs, seat) ? ours : 0n);

// The parsers from which a finding sets one apart. An empty component stands for any.
function rivalsOf(finding, component, seat) {
  return riftsOn(finding, component).reduce((set, rift) => set | opposite(rift, seat), 0n);
}

function namedIn(finding, component) {
  const named = Object.entries(finding.named).filter(([name]) => !component || name === component);
  const sets = [...named.map(([, hex]) => setOf(hex)), ...riftsOn(finding, component).map((one) => one.ours | one.theirs)];
  return sets.reduce((all, set) => all | set, 0n);
}

const componentsOf = remembered((finding) =>
  [...new Set([...Object.keys(finding.named), ...riftsOf(finding).map((rift) => rift.component)])]);

// The inputs on which two parsers differ, and those that both read.
function countsOf(component, a, b) {
  const [row, column] = a > b ? [a, b] : [b, a];
  return [data.map.differing[component || "any"]?.[row][column] ?? 0, data.map.compared[row][column]];
}

// As `share` in statistics.py.
function share(part, whole) {
  const percent = (100 * part) / whole;
  if (percent === 0 || percent === 100) return `${percent}%`;
  return percent < 0.1 ? "<0.1%" : percent > 99.9 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

const { format: thousands } = new Intl.NumberFormat("en");
const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;

