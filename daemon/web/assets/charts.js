// Stacked bar charts, made of plain boxes so that they fit any width.

import { h, put } from "./dom.js";
import { clock, count, day, logOddsOf, probability, probabilityOf, sum } from "./format.js";

const verdicts = ["ham", "unsure", "spam", "unjudged"];

export const legend = (names = verdicts) =>
  h(
    "ul.legend",
    names.map((name) => h(`li.${name}`, name)),
  );

// The least round number that holds `number` and has a whole half.
function roundUp(number) {
  const power = 10 ** Math.floor(Math.log10(Math.max(2, number)));
  return [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10]
    .map((times) => times * power)
    .find((top) => top >= number && top % 2 === 0);
}

// A bar is {name, counts}, a tick is [place from 0 to 1, text].
function barChart({ title, bars, ticks, root = false }, ...overlay) {
  const top = roundUp(Math.max(...bars.map((bar) => sum(bar.counts))));
  const height = (number) => `${100 * (number / top) ** (root ? 0.5 : 1)}%`;
  const tip = h("div.tip");
  const describe = ({ name, counts }, index) => {
    put(
      tip,
      h("b", name),
      counts.map(
        (number, at) => number > 0 && h(`span.${verdicts[at]}`, `${count(number)} ${verdicts[at]}`),
      ),
    );
    tip.style.setProperty("--at", `${(100 * (index + 0.5)) / bars.length}%`);
  };
  const columns = bars.map((bar, index) =>
    h(
      "div.bar",
      { onpointerenter: () => describe(bar, index) },
      h(
        "div",
        { style: { height: height(sum(bar.counts)) } },
        bar.counts.map(
          (number, at) => number > 0 && h(`i.${verdicts[at]}`, { style: { "flex-grow": number } }),
        ),
      ),
    ),
  );
  const rules = [0, root && top >= 10 ? Math.round(top / 10) : null, top / 2, top].filter(
    (level) => level !== null,
  );
  return h(
    "div.chart",
    { role: "group", "aria-label": title },
    rules.map((level) =>
      h(
        "div.rule",
        { style: { bottom: height(level) } },
        h("span", level.toLocaleString(undefined, { notation: "compact" })),
      ),
    ),
    h("div.bars", columns),
    tip,
    overlay,
    h(
      "div.ticks",
      ticks.map(([place, text]) => h("span", { style: { left: `${100 * place}%` } }, text)),
    ),
  );
}

// Bars start on the local clock's round hours, and days at local midnight.
export function trafficChart({ since, hours }) {
  const span = (Date.now() - since * 1000) / 3600e3;
  const width = span < 48 ? 1 : span < 240 ? 6 : 24;
  const start = new Date(since * 1000);
  start.setHours(start.getHours() - (start.getHours() % width), 0, 0, 0);
  const bars = [];
  for (; start <= Date.now(); start.setHours(start.getHours() + width)) {
    const name = width === 24 ? day(start) : `${day(start)}, ${clock(start)}`;
    bars.push({ start: new Date(start), name, counts: [0, 0, 0, 0] });
  }
  for (const [time, ...counts] of hours) {
    const bar = bars.findLast((each) => each.start <= time * 1000) ?? bars[0];
    counts.forEach((number, at) => (bar.counts[at] += number));
  }
  const marked = (bar, index) =>
    width === 24
      ? index % Math.ceil(bars.length / 5) === 2
      : bar.start.getHours() % (width === 1 ? 6 : 24) === 0;
  const ticks = bars.flatMap((bar, index) =>
    marked(bar, index)
      ? [[(index + 0.5) / bars.length, (width === 1 ? clock : day)(bar.start)]]
      : [],
  );
  return barChart({ title: "Messages over time", bars, ticks });
}

// The daemon counts scores in quarters of log-odds, with 0.5 at step 48.
export const scoreOfStep = (step) => probabilityOf((step - 48) / 4);
export const stepOfScore = (score) => logOddsOf(score) * 4 + 48;

export function scoreChart({ steps, thresholds }, ...overlay) {
  const place = (score) => Math.max(0, Math.min(1, stepOfScore(score) / steps.length));
  const edge = (step) =>
    step === 0 ? "0" : step === steps.length ? "1" : probability(scoreOfStep(step));
  const bars = steps.map((counts, step) => ({
    name: `${edge(step)} to ${edge(step + 1)}`,
    counts,
  }));
  const ticks = [0.0001, 0.01, 0.5, 0.99, 0.9999].map((score) => [place(score), String(score)]);
  const mark = h(
    "div.mark",
    { style: { left: `${100 * place(thresholds.spam)}%` } },
    h("span", `spam from ${thresholds.spam}`),
  );
  return barChart({ title: "Messages by score", bars, ticks, root: true }, mark, overlay);
}
