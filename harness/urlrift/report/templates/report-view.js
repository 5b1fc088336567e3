// Builds the elements of a finding. Strings only ever become text nodes.
const ESCAPE = /(\\u\{[0-9A-F]+\}|\\[tnr])/;
const OUTCOMES = {
  reject: "refuses", crash: "crashes", hang: "hangs", abstain: "has no opinion",
  accept: "accepts", reached: "was led to",
};
const MOST_NAMES = 6;
const MOST_GROUPS = 6;
const MOST_NOTES = 3;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

const marked = (text) => text.split(ESCAPE).map((part, n) => (n % 2 ? make("mark", "", part) : part));
const code = (text) => make("code", "", ...marked(text));
const grade = (severity) => make("span", `grade ${severity}`, severity);
const link = (text, href) => Object.assign(make("a", "", text), { href, rel: "noreferrer" });
const button = (text, onclick, className) => Object.assign(make("button", className, text), { type: "button", onclick });

// What is folded away is built on first opening, which keeps a long list quick.
const builders = new WeakMap();

function folded(className, summary, build) {
  const element = make("details", className, summary);
  builders.set(element, build);
  element.ontoggle = () => element.open && unfold(element);
  return element;
}

function unfold(element) {
  element.append(...(builders.get(element)?.() ?? []));
  builders.delete(element);
  element.open = true;
}

const more = (title, build) => folded("more", make("summary", "", title), build);
// Of a wide panel, such a list can take fifty sheets for one finding.
const unprinted = (title, build) => folded(data.isWide ? "more unprinted" : "more", make("summary", "", title), build);

// The first few, and the rest behind a line that counts them.
function firstOf(items, most, words, build) {
  if (items.length <= most + 1) return items.map(build);
  const rest = items.slice(most);
  return [...items.slice(0, most).map(build), more(words(rest), () => rest.map(build))];
}

// A crowd is named by its size and its first members, the user's own before all.
function who(hex) {
  const seats = seatsIn(setOf(hex)).toSorted((a, b) => data.own.includes(b) - data.own.includes(a));
  const names = seats.map((seat) => data.parsers[seat]);
  if (names.length <= MOST_NAMES) return make("div", "who", names.join(", "));
  const summary = make("summary", "", make("b", "", `${names.length} parsers`), `: ${names.slice(0, 2).join(", ")}`, make("span", "", ", …"));
  return folded("who", summary, () => [names.slice(2).join(", ")]);
}

const line = (...cells) => make("div", "line", ...cells);

function piece([component, text], disputed) {
  if (!component) return make("span", "delimiter", text);
  const value = text ? code(text.replaceAll(" ", "\\u{20}")) : make("i", "", text === null ? "none" : "empty");
  const classes = `piece ${component}${component === disputed ? " disputed" : ""}`;
  return make("span", classes, value, make("small", "", component));
}

function reading([parsers, outcome, pieces, notes], disputed) {
  const url = make("div", "url", OUTCOMES[outcome] && make("b", `outcome ${outcome}`, OUTCOMES[outcome]),
    ...pieces.map((one) => piece(one, disputed)));
  const note = ([text, hex]) => make("div", "note muted", hex !== parsers && who(hex), make("div", "", ...marked(text)));
  const noted = notes.length > MOST_NOTES ? [more(`${notes.length} notes`, () => notes.map(note))] : notes.map(note);
  return make("div", "reading", who(parsers), make("div", "", url, ...noted));
}

function command(text) {
  const shown = make("code", "", text);
  let timer;
  const copy = button("Copy", async () => {
    getSelection().selectAllChildren(shown);
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected";
    }
    clearTimeout(timer);
    timer = setTimeout(() => (copy.textContent = "Copy"), 1500);
  });
  return make("div", "command", shown, copy);
}

function inputs({ id, count, inputs: held }) {
  const isAll = held.length >= count;
  const title = isAll ? `Inputs (${held.length})` : `Inputs (${held.length} of ${thousands(count)})`;
  const rest = () => (data.file === "disagreements.jsonl"
    ? [make("p", "muted", "This lists them all:"), command(`grep -F '"${id}"' disagreements.jsonl`)]
    : [make("p", "muted", "The run stored no more of them.")]);
  const lines = () => held.map(([text, source]) => (source ? line(make("div", "who", source), code(text)) : make("div", "", code(text))));
  return held.length && more(title, () => [...lines(), ...(isAll ? [] : rest())]);
}

function exhibit({ case: text, parts }) {
  const lines = parts.flatMap(([, , , values]) => values.map(([words, hex]) => line(who(hex), code(words))));
  return make("div", "exhibit", make("p", "", code(text)), ...lines);
}

function body(finding) {
  const [title, defence] = data.families[finding.family] ?? [];
  const facts = [
    ["Verdict", ...marked(finding.verdict), ...finding.clauses.flatMap((clause) => [" ", link(...clause)])],
    ["Act the same", finding.tokens && code(finding.tokens)],
    ["Class", finding.class],
    ["Risk", finding.impact],
    ["Defence", finding.defence],
    ["Family", defence && defence !== finding.defence && `${title}. ${defence}`],
    ["Reproduce", ...finding.commands.map(command)],
    ["Generate a check", finding.remedy && command(finding.remedy)],
  ].filter(([, ...values]) => values.some(Boolean));
  const exhibits = finding.cases.filter((one) => one.case !== finding.case);
  const behaviours = finding.behaviours.filter((one) => one[3] !== finding.case);
  const parsersIn = (groups) => groups.reduce((sum, [hex]) => sum + seatsIn(setOf(hex)).length, 0);
  return make("div", "body",
    make("p", "cause", ...marked(finding.cause)),
    make("div", "readings", ...firstOf(finding.groups, MOST_GROUPS,
      (rest) => `${rest.length} more readings, by ${parsersIn(rest)} parsers`, (group) => reading(group, finding.component))),
    make("dl", "", ...facts.flatMap(([name, ...values]) => [make("dt", "", name), make("dd", "", ...values)])),
    inputs(finding),
    exhibits.length && unprinted(`Other cases that set parsers apart (${exhibits.length})`, () => exhibits.map(exhibit)),
    behaviours.length && unprinted(`Further behaviours (${behaviours.length})`, () => behaviours.map(([hex, component, effect, text]) =>
      line(who(hex), make("div", "", `${component}: `, ...marked(effect), ", given ", code(text))))),
    make("p", "muted", "Link: ", link(`#${finding.id}`, `#${finding.id}`)));
}

function row(finding) {
  const extent = finding.count && `${counted(finding.count, "input")} · ${share(finding.count, data.inputs)}`;
  const family = data.families[finding.family]?.[0];
  const tags = [finding.standing, finding.component, family !== finding.title && family].filter(Boolean).join(" · ");
  const summary = make("summary", "", grade(finding.severity),
    make("span", "title", ...marked(finding.title), " ", make("span", "muted", tags)),
    make("span", "inputs muted", extent), code(finding.case), make("span", "why"));
  const element = folded("finding", summary, () => [body(finding)]);
  element.dataset.id = finding.id;
  return element;
}

// Why a finding is listed under one parser, or two: the worst case that shows it.
function why(finding, component, seats) {
  const [a, b] = seats;
  const shows = (rift) => (b === undefined ? has(rift.ours | rift.theirs, a) : has(opposite(rift, a), b));
  const weight = (rift) => 8 * !rift.isIncidental + 2 * SEVERITIES.indexOf(rift.severity) + (b === undefined && has(rift.ours, a));
  const [worst] = riftsOn(finding, component).filter(shows).toSorted((x, y) => weight(y) - weight(x));
  const given = (text) => (text === finding.case ? [] : ["given ", code(text), " "]);
  const says = (seat, words) => make("span", "says", make("b", "", data.parsers[seat]), ": ", code(words));
  if (worst) {
    const valueOf = (seat) => worst.values.find(([, hex]) => has(setOf(hex), seat))?.[0] ?? "differs";
    const aside = worst.isIncidental ? [make("span", "muted", "through another cause in this case")] : [];
    return [grade(worst.severity), " ", ...given(worst.text), ...seats.map((seat) => says(seat, valueOf(seat))), ...aside];
  }
  const found = finding.behaviours.find(([hex, name]) => has(setOf(hex), a) && (!component || name === component));
  return found ? [...given(found[3]), says(a, `${found[1]}: ${found[2]}`)] : [];
}

