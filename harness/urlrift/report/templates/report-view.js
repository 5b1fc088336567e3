// Builds the page's elements. Strings only ever become text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const ESCAPE = /(\\u\{[0-9A-F]+\}|\\[tnr])/;
const OUTCOMES = {
  reject: "refuses", crash: "crashes", hang: "hangs", abstain: "has no opinion",
  accept: "accepts", reached: "was led to",
};

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

const marked = (text) => text.split(ESCAPE).map((part, n) => (n % 2 ? make("mark", "", part) : part));
const code = (text) => make("code", "", ...marked(text));

// As `share` in statistics.py.
function share(part, whole = data.inputs) {
  const percent = (100 * part) / whole;
  if (percent === 0 || percent === 100) return `${percent}%`;
  return percent < 0.1 ? "<0.1%" : percent > 99.9 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

function piece([component, text], disputed) {
  if (!component) return make("span", "delimiter", text);
  const value = text ? code(text.replaceAll(" ", "\\u{20}")) : make("i", "", text === null ? "none" : "empty");
  const classes = `piece ${component}${component === disputed ? " disputed" : ""}`;
  return make("span", classes, value, make("small", "", component));
}

function reading(group, disputed) {
  const outcome = OUTCOMES[group.outcome];
  const url = make("div", "url", outcome && make("b", `outcome ${group.outcome}`, outcome),
    ...group.pieces.map((one) => piece(one, disputed)));
  const notes = group.notes.map((note) => make("div", "muted", ...marked(note)));
  return make("div", "reading", make("div", "who", group.parsers.join(", ")), make("div", "", url, ...notes));
}

function command(text) {
  const shown = make("code", "", text);
  const button = make("button", "", "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(shown);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  };
  return make("div", "command", shown, button);
}

function link(text, href) {
  return Object.assign(make("a", "", text), { href, rel: "noreferrer" });
}

function folded(title, rows) {
  const lines = rows.map((cells) => make("tr", "", ...cells.map((cell) => make("td", "", cell))));
  return rows.length && make("details", "more", make("summary", "", `${title} (${rows.length})`),
    make("div", "scroll", make("table", "", ...lines)));
}

function body(finding) {
  const facts = [
    ["Verdict", finding.verdict, ...finding.clauses.flatMap((clause) => [" ", link(...clause)])],
    ["Act the same", finding.tokens && code(finding.tokens)],
    ["Class", finding.class],
    ["Risk", finding.impact],
    ["Defence", finding.defence],
    ["Reproduce", ...finding.commands.map(command)],
    ["Generate a check", finding.remedy && command(finding.remedy)],
  ].filter(([, ...values]) => values.some(Boolean));
  return make("div", "body",
    make("p", "", finding.cause),
    make("div", "readings", ...finding.groups.map((group) => reading(group, finding.component))),
    make("dl", "", ...facts.flatMap(([name, ...values]) => [make("dt", "", name), make("dd", "", ...values)])),
    folded("Examples", finding.examples.map(([text, source]) => [code(text), source])),
    folded("Further behaviours", finding.behaviours.map((one) => [...one.slice(0, 3), code(one[3])])),
    make("p", "muted", "Link: ", link(`#${finding.id}`, `#${encodeURIComponent(finding.id)}`)));
}

// The body waits for the first opening, which keeps a long list quick.
function row(finding) {
  const inputs = `${finding.count.toLocaleString("en")} input${finding.count === 1 ? "" : "s"} · ${finding.share}`;
  const element = make("details", "finding", make("summary", "",
    make("span", `grade ${finding.severity}`, finding.severity),
    make("span", "title", finding.title, " ", make("span", "muted", finding.component)),
    make("span", "inputs muted", inputs),
    code(finding.case)));
  element.dataset.id = finding.id;
  element.ontoggle = () => element.children.length === 1 && element.append(body(finding));
  return element;
}

function heatCell(counts, a, b, most) {
  const both = data.compared[a][b];
  if (a === b) return make("td");
  const count = counts[a][b];
  const percent = (100 * count) / both;
  const text = !both ? "n/a" : !count ? "·" : percent < 0.1 ? "<.1" : percent.toFixed(percent < 9.95 ? 1 : 0);
  const button = make("button", `heat${count && Math.ceil((5 * count) / most)}`, text);
  button.title = button.ariaLabel = `${data.parsers[a]} and ${data.parsers[b]} ` + (!both ? "never ran together" :
    `differ on ${count.toLocaleString("en")} of the inputs (${share(count, both)}), and agree on ${share(both - count, both)}`);
  button.tabIndex = a === 0 && b === 1 ? 0 : -1; // one tab stop; arrows move within
  Object.assign(button.dataset, { a, b });
  return make("td", "", button);
}

function heatRows(counts) {
  const most = Math.max(...counts.flat());
  const heading = (scope, name) => Object.assign(make("th", "", make("span", "", name)), { scope, title: name });
  return [
    make("tr", "", make("td"), ...data.parsers.map((name) => heading("col", name))),
    ...data.parsers.map((name, a) =>
      make("tr", "", heading("row", name), ...counts.map((_, b) => heatCell(counts, a, b, most)))),
  ];
}
