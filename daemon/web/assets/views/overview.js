import { get } from "../api.js";
import { legend, scoreChart, trafficChart } from "../charts.js";
import { h } from "../dom.js";
import { count, percent } from "../format.js";
import { addressOf, card, choices, heading, notice, periods, tile } from "../parts.js";

function tiles({ messages, verdicts, mean_scan_ms, ham_flagged, spam_missed }, since) {
  const share = (number) => (messages ? `${percent(number / messages)} of mail` : "none yet");
  const list = (show) => addressOf("decisions", { since, show });
  return h(
    "div.tiles",
    tile(
      "Messages",
      count(messages),
      messages ? `${mean_scan_ms.toFixed(2)} ms each` : "none yet",
      list(""),
    ),
    tile("Spam", count(verdicts.spam), share(verdicts.spam), list("spam")),
    tile("Unsure", count(verdicts.unsure), share(verdicts.unsure), list("unsure")),
    tile(
      "Known mistakes",
      count(ham_flagged + spam_missed),
      `${count(ham_flagged)} ham, ${count(spam_missed)} spam`,
      list("mistakes"),
    ),
  );
}

export default async function overview({ since = "7d" }) {
  const data = await get("overview", { since });
  const unjudged = data.totals.verdicts.unjudged > 0;
  return h(
    "div.page",
    heading(
      "Overview",
      "What arrived, and what the filter made of it.",
      choices("overview", { since }, "since", periods),
    ),
    data.problems.map(notice),
    data.shadow && notice("Shadow mode is on: actions are logged and not taken."),
    tiles(data.totals, since),
    card(
      "Traffic",
      legend(["ham", "unsure", "spam", ...(unjudged ? ["unjudged"] : [])]),
      trafficChart(data),
    ),
    card("Scores", h("small", "A good model leaves the middle empty"), scoreChart(data)),
  );
}
