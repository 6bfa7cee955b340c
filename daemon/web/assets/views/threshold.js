import { get } from "../api.js";
import { legend, scoreChart, scoreOfStep, stepOfScore } from "../charts.js";
import { decisionRow } from "../decision.js";
import { h, put } from "../dom.js";
import { count, percent, probability, sum } from "../format.js";
import { addressOf, card, choices, heading, notice, periods, tile } from "../parts.js";

const listed = 20;

// The setting may lie within a step, whose decisions it then leaves as they are.
function effects({ steps, held_out }, place, outcome) {
  const flagged = sum(steps.slice(Math.ceil(place)).map(([ham, unsure]) => ham + unsure));
  const released = sum(steps.slice(0, Math.floor(place)).map(([, , spam]) => spam));
  const [lost, low, high, caught] = outcome;
  const tiles = [
    tile("Newly flagged", count(flagged), "logged decisions"),
    tile("No longer flagged", count(released), "logged decisions"),
    tile(
      "Ham lost",
      held_out.ham ? percent(lost) : "–",
      held_out.ham ? `likely ${percent(low)} to ${percent(high)}` : "train to see this",
    ),
    tile(
      "Spam caught",
      held_out.spam ? percent(caught) : "–",
      held_out.spam ? `of ${count(held_out.spam)} samples` : "train to see this",
    ),
  ];
  return { tiles, changed: flagged + released };
}

function exactly(score) {
  const short = probability(score);
  return Number(short) === score ? short : String(score);
}

export default async function threshold({ since = "7d" }) {
  const data = await get("overview", { since, held_out: 1 });
  const last = data.steps.length - 1;
  const within = (place) => Math.max(1, Math.min(last, place));
  // The slider's nearest step stands for the setting itself.
  const { spam } = data.thresholds;
  const home = within(Math.round(stepOfScore(spam)));
  const [figure, tiles, rows, note, setting] = [
    h("output"),
    h("div.tiles"),
    h("div.rows"),
    h("small"),
    h("pre"),
  ];
  const zone = h("div.zone");
  const slider = h("input.slider", {
    id: "slider",
    type: "range",
    min: 0,
    max: last + 1,
    value: home,
    "aria-label": "Spam threshold",
    oninput: move,
  });
  let timer;

  async function listChanges(step, score, changed) {
    const query = { since, changed_by: score, limit: Math.min(listed, changed) };
    const content = !changed
      ? h("p.faint", "No verdict would change.")
      : await get("decisions", query).then(
          (found) =>
            found.map((each) =>
              decisionRow([each], addressOf("decisions", { search: each.id, id: each.id })),
            ),
          (error) => notice(error.message),
        );
    if (step !== slider.valueAsNumber) return;
    put(rows, content);
    put(note, changed > listed && `The newest ${listed} of ${count(changed)}`);
  }

  function move() {
    const step = (slider.value = within(slider.valueAsNumber));
    const [value, place, outcome] =
      step === home
        ? [spam, within(stepOfScore(spam)), data.held_out.at_setting]
        : [scoreOfStep(step), step, data.held_out.by_step[step]];
    const score = step === home ? exactly(value) : probability(value);
    const effect = effects(data, place, outcome);
    slider.ariaValueText = score;
    zone.style.left = `${(100 * place) / data.steps.length}%`;
    put(figure, score);
    put(tiles, effect.tiles);
    put(
      setting,
      "[thresholds]\n",
      score < data.thresholds.unsure && `unsure = ${score}\n`,
      `spam = ${score}`,
    );
    clearTimeout(timer);
    timer = setTimeout(() => listChanges(step, value, effect.changed), 120);
  }

  move();
  return h(
    "div.page",
    heading(
      "Threshold",
      "Drag it to see what would have changed. Nothing is saved.",
      choices("threshold", { since }, "since", periods),
    ),
    data.own_thresholds > 0 &&
      notice(
        "Some recipients have thresholds of their own. These figures treat all mail alike; `nearword tune` leaves theirs out.",
      ),
    card(
      ["If spam began at ", figure],
      legend(["ham", "unsure", "spam"]),
      h("div.tuner", scoreChart(data, zone, slider)),
    ),
    tiles,
    h(
      "div.pair",
      card("Verdicts that would change", note, rows),
      card(
        "To use it",
        null,
        h("p", "Put this in a file in ", h("code", "conf.d"), " and reload:"),
        setting,
        h("p", "Or have it chosen for you:"),
        h("pre", "nearword tune --max-ham-lost 0.1% --write"),
      ),
    ),
  );
}
