// The heat map. It is one tab stop; the arrow keys move within it.
const heat = byId("heat");
const order = data.map?.order ?? [];
const isDense = order.length > 40; // its cells are too small for figures
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
let painted = null;

const cellAt = (y, x) => (y >= 0 && x >= 0 ? heat.rows[y + 1]?.cells[x + 1] : undefined);
const placeOf = (cell) => [cell.parentNode.rowIndex - 1, cell.cellIndex - 1];

function pairAt(cell) {
  const [y, x] = cell.tagName === "TD" ? placeOf(cell) : [0, 0];
  return y >= 0 && x >= 0 && y !== x ? [order[y], order[x]] : null;
}

function figures(component, [a, b]) {
  const [count, both] = countsOf(component, a, b);
  const names = `${data.parsers[a]} and ${data.parsers[b]}`;
  if (!both) return `${names} never read the same input.`;
  const where = !component ? "" : component === "accept" ? " on whether to accept" : ` in the ${component} of`;
  return `${names} differ${where || " on"} ${thousands(count)} of ${counted(both, "input")} (${share(count, both)}).`;
}

function buildMap() {
  const heading = (scope, seat) => Object.assign(make("th", "", make("span", "", data.parsers[seat])), { scope, title: data.parsers[seat] });
  heat.classList.toggle("dense", isDense);
  heat.style.setProperty("--parsers", order.length);
  heat.style.setProperty("--letters", Math.max(...data.parsers.map((name) => name.length)));
  heat.append(make("tr", "", make("td"), ...order.map((seat) => heading("col", seat))),
    ...order.map((seat) => make("tr", "", heading("row", seat), ...order.map(() => make("td")))));
  cellAt(0, 1).tabIndex = 0;
}

function paintMap(component) {
  const percents = order.map((a) => order.map((b) => {
    const [count, both] = a === b ? [0, 1] : countsOf(component, a, b);
    return (100 * count) / both;
  }));
  const most = Math.max(0, ...percents.map((row) => Math.max(0, ...row.filter(Boolean))));
  percents.forEach((row, y) => [...heat.rows[y + 1].cells].slice(1).forEach((cell, x) => {
    const percent = row[x];
    if (x === y) return;
    cell.className = Number.isNaN(percent) ? "apart" : `heat${percent && Math.min(5, Math.ceil((5 * percent) / most))}`;
    if (isDense) return;
    cell.textContent = Number.isNaN(percent) ? "n/a" : !percent ? "·" : percent < 0.1 ? "<.1" : percent.toFixed(percent < 9.95 ? 1 : 0);
  }));
  byId("most").textContent = most ? share(most, 100) : "0%";
}

function tell(component, pair) {
  byId("readout").textContent = pair ? figures(component, pair) : "Choose a cell to list the findings that set that pair apart.";
  for (const heading of heat.querySelectorAll(".near")) heading.classList.remove("near");
  if (!pair) return;
  heat.rows[order.indexOf(pair[0]) + 1].cells[0].classList.add("near");
  heat.rows[0].cells[order.indexOf(pair[1]) + 1].classList.add("near");
}

// A wide map has thousands of cells, so it waits until it is opened.
function showMap(component, pair) {
  if (!byId("to_map").open) return;
  if (painted === null) buildMap();
  if (painted !== component) paintMap((painted = component));
  for (const one of byId("maps").children) one.ariaPressed = one.value === (component || "any");
  heat.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  if (pair) cellAt(...pair.map((seat) => order.indexOf(seat))).ariaSelected = true;
  tell(component, pair);
}

function focusCell(cell) {
  heat.querySelector('[tabindex="0"]').removeAttribute("tabindex");
  cell.tabIndex = 0;
  cell.focus();
}

// `choose` takes a pair of seats, and `restore` shows the chosen pair again.
function watchMap(choose, restore) {
  heat.onclick = ({ target }) => pairAt(target) && (focusCell(target), choose(pairAt(target), true));
  heat.onmouseover = ({ target }) => pairAt(target) && tell(painted, pairAt(target));
  heat.onmouseleave = restore;
  heat.addEventListener("focusout", ({ relatedTarget }) => heat.contains(relatedTarget) || restore());
  heat.addEventListener("focusin", ({ target }) => {
    target[isDense ? "ariaLabel" : "ariaDescription"] = figures(painted, pairAt(target));
    tell(painted, pairAt(target));
  });
  heat.onkeydown = (event) => {
    const [step, [y, x]] = [STEPS[event.key], placeOf(event.target)];
    if (step) {
      const cells = [1, 2].map((n) => cellAt(y + n * step[0], x + n * step[1])); // over the diagonal
      const next = cells.find((cell) => cell && pairAt(cell));
      if (next) focusCell(next);
    } else if (event.key === "Enter" || event.key === " ") choose(pairAt(event.target), false);
    else return;
    event.preventDefault();
  };
}

